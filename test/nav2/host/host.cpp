// Stands in for planner_server. It knows nothing of Python, loads the library as class_loader does,
// and runs each line of its input on a thread of its own. Each line gets one line in reply.
#include <dlfcn.h>
#include <malloc.h>

#include <clocale>
#include <csignal>
#include <future>
#include <iostream>
#include <string>

// What an embedded Python would be tempted to change.
std::string process_settings() {
  std::string text = std::setlocale(LC_ALL, nullptr);
  for (int number : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ, SIGSEGV}) {
    struct sigaction action;
    sigaction(number, nullptr, &action);
    text += action.sa_handler == SIG_DFL ? " default" : " handled";
  }
  return text;
}

int main(int, char** arguments) {
  void* library = nullptr;
  for (std::string line; std::getline(std::cin, line);) {
    std::string reply = "ok";
    if (line == "load") {
      library = dlopen(arguments[1], RTLD_LAZY);
      if (!library) reply = dlerror();
    } else if (line == "unload") {
      dlclose(library);
    } else if (line == "settings") {
      reply = process_settings();
    } else if (line == "heap") {
      reply = std::to_string(mallinfo2().uordblks + mallinfo2().hblkhd);
    } else {
      auto run =
          reinterpret_cast<void (*)(const std::string&, std::string&)>(dlsym(library, "run"));
      std::async(std::launch::async, [&] { run(line, reply); }).get();
    }
    std::cout << reply << std::endl;
  }
}
