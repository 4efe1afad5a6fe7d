#include "embedded_planner.hpp"

#include <dlfcn.h>
#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

namespace py = pybind11;

namespace astar_planner {
namespace {

// Python starts once and is never finalized, because NumPy cannot be imported a second time.
void start_python() {
  // Plugins are loaded with local symbols, but NumPy's libraries look for Python's globally.
  Dl_info library;
  if (dladdr(reinterpret_cast<void*>(&Py_IsInitialized), &library)) {
    dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  }
  if (Py_IsInitialized()) return;
  // The locale, the standard streams and the signal handlers stay the host's.
  PyPreConfig early;
  PyPreConfig_InitPythonConfig(&early);
  early.configure_locale = 0;
  early.utf8_mode = 1;
  PyStatus status = Py_PreInitialize(&early);
  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.configure_c_stdio = config.install_signal_handlers = 0;
  // Naming the Python that built this library selects its virtual environment, if it has one.
  if (!PyStatus_Exception(status)) {
    status = PyConfig_SetBytesString(&config, &config.program_name, PYTHON_EXECUTABLE);
  }
  if (!PyStatus_Exception(status)) status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  if (PyStatus_Exception(status)) {
    throw Failure("", std::string("Python did not start: ") + status.err_msg);
  }
  // The first import of `signal` takes over SIGINT if nobody handles it, so get that over with.
  struct sigaction hosts;
  sigaction(SIGINT, nullptr, &hosts);
  py::module_::import("signal");
  sigaction(SIGINT, &hosts, nullptr);
  // pybind11 remembers the first thread state that it sees, and only this one lasts.
  py::detail::get_internals();
  PyEval_SaveThread();
}

// Runs `call` with the GIL, and lets no Python object escape in an exception.
template <class Call>
auto in_python(const py::object& module, Call call) {
  py::gil_scoped_acquire gil;
  try {
    return call();
  } catch (py::error_already_set& error) {
    if (!module) throw Failure("", std::string("cannot import astar_planner: ") + error.what());
    auto explained =
        module.attr("explain")(error.value(), error.trace() ? error.trace() : py::none());
    auto [kind, text] = explained.cast<std::pair<std::string, std::string>>();
    throw Failure(kind, text);
  }
}

// The rows of a C-contiguous float64 array. pybind11's own arrays would tie us to one NumPy.
template <class Row>
std::vector<Row> rows_of(py::handle array) {
  py::buffer_info buffer = array.cast<py::buffer>().request();
  auto first = static_cast<const Row*>(buffer.ptr);
  return {first, first + buffer.size * buffer.itemsize / sizeof(Row)};
}

}  // namespace

struct EmbeddedPlanner::State {
  py::object module, planner, poll;
  std::function<bool()> cancelled;
  std::vector<Point> outline, padded_outline;
  std::vector<std::uint8_t> cells;
  std::tuple<std::size_t, std::size_t, double, Point> geometry;
  // The box of cells that Python has yet to see. Its ends are exclusive, so bottom 0 is empty.
  std::size_t top = 0, bottom = 0, left = 0, right = 0;
};

EmbeddedPlanner::EmbeddedPlanner(const Values& in_file, const Values& declared, Log log) {
  static std::once_flag started;
  std::call_once(started, start_python);
  py::gil_scoped_acquire gil;
  auto state = std::make_unique<State>();
  in_python(state->module, [&] {
    state->module = py::module_::import("astar_planner.nav2");
    state->poll = py::cpp_function([&check = state->cancelled] { return check && check(); });
    state->planner = state->module.attr("PluginPlanner")(in_file, declared, log);
  });
  state_ = std::move(state);
}

EmbeddedPlanner::~EmbeddedPlanner() {
  py::gil_scoped_acquire gil;
  try {
    state_->planner.attr("close")();
  } catch (py::error_already_set& error) {
    error.discard_as_unraisable("closing astar_planner");
  }
  state_.reset();
}

std::vector<Parameter> EmbeddedPlanner::parameters() {
  std::lock_guard lock(turn_);
  return in_python(state_->module, [&] {
    return state_->planner.attr("parameters")().cast<std::vector<Parameter>>();
  });
}

void EmbeddedPlanner::change(const Values& changes) {
  std::lock_guard lock(turn_);
  in_python(state_->module, [&] { state_->planner.attr("change")(changes); });
}

void EmbeddedPlanner::read(const CostmapView& costmap) {
  std::lock_guard lock(turn_);
  State& s = *state_;
  const auto& [cells, rows, cols, resolution, origin] = costmap;
  if (auto geometry = std::tuple(rows, cols, resolution, origin); geometry != s.geometry) {
    s.cells.assign(cells, cells + rows * cols);
    s.geometry = geometry;
    s.top = s.left = 0, s.bottom = rows, s.right = cols;
    return;
  }
  // Nav2 keeps no count of changes, and its update bounds miss clears, so compare every row.
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint8_t* theirs = cells + row * cols;
    std::uint8_t* ours = s.cells.data() + row * cols;
    if (!std::memcmp(ours, theirs, cols)) continue;
    if (!s.bottom) s.top = row, s.left = cols, s.right = 0;
    s.top = std::min(s.top, row), s.bottom = std::max(s.bottom, row + 1);
    if (std::memcmp(ours, theirs, s.left)) {
      s.left = std::mismatch(ours, ours + cols, theirs).first - ours;
    }
    if (std::memcmp(ours + s.right, theirs + s.right, cols - s.right)) {
      for (s.right = cols; ours[s.right - 1] == theirs[s.right - 1];) --s.right;
    }
    std::memcpy(ours + s.left, theirs + s.left, s.right - s.left);
  }
}

Answer EmbeddedPlanner::plan(const Request& request) {
  std::lock_guard lock(turn_);
  State& s = *state_;
  s.cancelled = request.cancelled;
  return in_python(s.module, [&] {
    if (request.outline != s.outline || request.padded_outline != s.padded_outline) {
      s.planner.attr("set_outline")(request.outline, request.padded_outline);
      s.outline = request.outline, s.padded_outline = request.padded_outline;
    }
    if (s.bottom || s.cells.empty()) {
      auto cells = py::memoryview::from_memory(std::as_const(s.cells).data(), s.cells.size());
      s.planner.attr("update")(cells, s.geometry, std::tuple(s.top, s.bottom, s.left, s.right));
      s.bottom = 0;
    }
    py::tuple answer = s.planner.attr("plan")(request.start, request.goals, request.from_robot,
                                              s.poll, request.record);
    return Answer{rows_of<Pose>(answer[0]),
                  request.record ? rows_of<Point>(answer[1]) : std::vector<Point>()};
  });
}

void EmbeddedPlanner::report() {
  in_python(state_->module, [&] { state_->planner.attr("report")(); });
}

}  // namespace astar_planner
