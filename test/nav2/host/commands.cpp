// Stands in for plugin.cpp: drives EmbeddedPlanner by lines of text, and replies in JSON.
#include <algorithm>
#include <fstream>
#include <future>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "embedded_planner.hpp"

using namespace astar_planner;

namespace {

std::map<std::string, std::unique_ptr<EmbeddedPlanner>> planners;

// Triples of a name, a type's initial and a value, up to the end or a "/".
Values values_from(std::istream& in) {
  Values values;
  for (std::string name, type, text;
       in >> name && name != "/" && in >> type >> std::quoted(text);) {
    if (type == "b") values[name] = text == "True";
    if (type == "i") values[name] = std::int64_t{std::stol(text)};
    if (type == "f") values[name] = std::stod(text);
    if (type == "s") values[name] = text;
  }
  return values;
}

// A count, and then that many rows.
template <class Row>
std::vector<Row> rows_from(std::istream& in) {
  std::size_t count;
  in >> count;
  std::vector<Row> rows(count);
  for (Row& row : rows) {
    for (double& value : row) in >> value;
  }
  return rows;
}

template <class Row>
void write(std::ostream& out, const std::vector<Row>& rows) {
  const char* comma = "";
  out << "[";
  for (const Row& row : rows) {
    for (double value : row) out << comma << value, comma = ",";
  }
  out << "]";
}

void read(EmbeddedPlanner& planner, std::istream& in) {
  CostmapView view;
  std::string file;
  in >> std::quoted(file) >> view.rows >> view.cols >> view.resolution;
  in >> view.origin[0] >> view.origin[1];
  std::vector<char> cells(view.rows * view.cols);
  std::ifstream(file, std::ios::binary).read(cells.data(), cells.size());
  view.cells = reinterpret_cast<std::uint8_t*>(cells.data());
  planner.read(view);
  std::fill(cells.begin(), cells.end(), '\xfe');  // As the costmap may, once its mutex is free.
}

void plan(EmbeddedPlanner& planner, std::istream& in, std::ostream& out) {
  Request request;
  bool cancel;
  in >> request.from_robot >> request.record >> cancel;
  request.cancelled = [cancel] { return cancel; };
  request.start = rows_from<Pose>(in)[0];
  request.goals = rows_from<Pose>(in);
  request.outline = request.padded_outline = rows_from<Point>(in);
  Answer answer = planner.plan(request);
  planner.report();
  out << "\"poses\":";
  write(out, answer.poses);
  out << ",\"expanded\":";
  write(out, answer.expanded);
}

std::string reply_to(const std::string& line) {
  std::istringstream in(line);
  std::ostringstream out;
  out << std::setprecision(17) << std::boolalpha;
  std::string command, name;
  in >> command >> name;
  try {
    if (command == "create") {
      Values in_file = values_from(in), declared = values_from(in);
      auto log = [](bool, const std::string& text) { std::cerr << text << std::endl; };
      planners[name] = std::make_unique<EmbeddedPlanner>(in_file, declared, log);
    }
    if (command == "destroy") planners.erase(name);
    if (command == "change") planners.at(name)->change(values_from(in));
    if (command == "read") read(*planners.at(name), in);
    if (command == "plan") plan(*planners.at(name), in, out);
    if (command == "parameters") {
      const char* comma = "";
      for (const auto& [key, value, description] : planners.at(name)->parameters()) {
        const char* quote = std::holds_alternative<std::string>(value) ? "\"" : "";
        out << comma << std::quoted(key) << ":" << quote;
        std::visit([&](auto plain) { out << plain; }, value);
        out << quote, comma = ",";
      }
    }
  } catch (const Failure& failure) {
    std::string text = failure.what();
    std::replace(text.begin(), text.end(), '\n', ' ');
    out << "\"failure\":" << std::quoted(failure.kind) << ",\"message\":" << std::quoted(text);
  }
  return "{" + out.str() + "}";
}

}  // namespace

// Commands that are joined by "&" run at the same time.
extern "C" void run(const std::string& line, std::string& reply) {
  std::vector<std::future<std::string>> running;
  std::istringstream in(line);
  for (std::string command; std::getline(in, command, '&');) {
    running.push_back(std::async(std::launch::async, reply_to, command));
  }
  reply.clear();
  for (auto& each : running) reply += (reply.empty() ? "[" : ",") + each.get();
  reply += "]";
}
