"""gdb's `heddle` commands, which go through a replay step by step. docs/debugging.md describes them.

properties/supervision/debugger.cpp is the other side. It describes each stop in JSON, so that nothing here needs
debug information for heddle itself.
"""
from __future__ import annotations

import ctypes
import enum
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypedDict

import gdb
from gdb.unwinder import Unwinder, register_unwinder


class Task(TypedDict):
    number: int
    name: str
    state: str
    next: str  # The step that it takes or waits to take.
    line: str  # Of a scenario.
    context: int  # Where its registers are saved.
    entries: list[int]  # Addresses at which its code may begin.


class Stop(TypedDict):
    time: str
    last_here: int  # The last step that this process can reach. After a power loss, another takes over.
    task: int  # An index of `tasks`.
    tasks: list[Task]


# The memory of the program.

class Word(enum.IntEnum):
    """The members of `heddle_debugger`."""
    STEP = 0
    STOP_AT = 1
    STOPS_AT_END = 2
    LAST_STEP = 3
    TEXT = 4
    TEXT_SIZE = 5
    HAS_STOPPED = 6


def word_expression(word: Word) -> str:
    return f"((unsigned long long*)&heddle_debugger)[{int(word)}]"


def read_word(word: Word) -> int:
    return int(gdb.parse_and_eval(word_expression(word)))


def write_word(word: Word, value: int) -> None:
    gdb.parse_and_eval(f"{word_expression(word)} = {value}")


def read_bytes(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def is_alive() -> bool:
    return gdb.selected_inferior().pid != 0


def quietly(command: str) -> str:
    return gdb.execute(command, to_string=True)


def resume(command: str) -> None:
    """Lets the program run, without gdb's account of where it has stopped."""
    try:
        gdb.parameter("suppress-cli-notifications")
    except RuntimeError:  # Before gdb 12.
        quietly(command)
    else:
        quietly(f"with suppress-cli-notifications on -- {command}")


# Whose code a frame is.

C_LIBRARY = ctypes.CDLL("libc.so.6")
SYSTEM_LIBRARY = re.compile(r"(/usr)?/lib(64)?/|.*/lib(c|stdc\+\+|c\+\+|gcc_s|boost_context)\.so")
LIBRARY_HEADER = re.compile(r"/usr/(include|lib)/|.*/include/(heddle/|(.*/)?c\+\+/)")
LIBRARY_FUNCTION = re.compile(r"([^(<]* )?(heddle::(?!model::)|(std|testing|Catch|doctest|rc|boost)::)|_[_A-Z]|"
                              r"heddle_|.*@plt$")
KERNEL = re.compile(r"heddle::detail::(plain|Execution)|__tsan_")


def file_of(frame: gdb.Frame) -> str:
    symtab = frame.find_sal().symtab
    return symtab.fullname() if symtab else ""


def is_in_heddles_source(frame: gdb.Frame) -> bool:
    """As opposed to its public headers. Only a heddle that has debug information has such frames."""
    own = gdb.lookup_global_symbol("heddle_debugger")
    if own is None or LIBRARY_HEADER.match(file_of(frame)):
        return False
    root = own.symtab.fullname().rpartition("/properties/")[0]
    folders = ["sim", "traces", "properties", "scenarios", "tools/cli", "tools/exec"]
    return file_of(frame).startswith(tuple(f"{root}/{folder}/" for folder in folders))


def is_users(frame: gdb.Frame) -> bool:
    if SYSTEM_LIBRARY.match(gdb.solib_name(frame.pc()) or ""):
        return False
    if file := file_of(frame):
        return not LIBRARY_HEADER.match(file) and not is_in_heddles_source(frame)
    # heddle defines functions of the C library in the program, under their usual names.
    name, callee = frame.name(), frame.newer()
    if name is None or LIBRARY_FUNCTION.match(name) or hasattr(C_LIBRARY, name):
        return False
    # Those have helpers in no namespace, which only the kernel's part in them gives away.
    return "(anonymous namespace)" not in name or not KERNEL.search(name + (callee and callee.name() or ""))


def is_inlined_library_code(frame: gdb.Frame) -> bool:
    return frame.type() == gdb.INLINE_FRAME and not is_users(frame)


def may_lead_to_user(frame: gdb.Frame | None) -> bool:
    """Whether it is worth going through line by line, like the templates of a std::function."""
    if frame is None or SYSTEM_LIBRARY.match(gdb.solib_name(frame.pc()) or ""):
        return False
    return file_of(frame) != "" and not is_in_heddles_source(frame)


def users_frames() -> Iterator[gdb.Frame]:
    """Innermost first."""
    frame: gdb.Frame | None = gdb.newest_frame()
    # A task's stack ends there, and gdb takes whatever lies beyond for more frames.
    while frame is not None and frame.name() != "make_fcontext":
        if is_users(frame) and not heddle_session.unwinder.is_borrowed(frame):
            yield frame
        frame = frame.older()


def innermost_users_frame() -> gdb.Frame | None:
    """One with a source line, if there is any."""
    without_line = None
    for frame in users_frames():
        if file_of(frame):
            return frame
        without_line = without_line or frame
    return without_line


def place_of(task: Task) -> str:
    """Where the task whose stack is in view stands."""
    frame, code = innermost_users_frame(), ""
    if frame is not None:
        line = frame.find_sal()
        code = f"{line.symtab.filename.rpartition('/')[2]}:{line.line}" if line.symtab else frame.name() or ""
    return f"{task['line']} ({code})" if task["line"] and code else task["line"] or code


# The stacks of suspended tasks.

class FrameId(NamedTuple):
    sp: gdb.Value
    pc: gdb.Value


def saved_registers(context: int) -> dict[str, int]:
    """Those of a suspended task, as Boost.Context and `Switcher::jump_without_call` have left them on its stack."""
    if "x86-64" not in gdb.selected_inferior().architecture().name():
        raise gdb.GdbError("The stack of a suspended task can be read only on x86-64.")
    names = ["r12", "r13", "r14", "r15", "rbx", "rbp", "rip"]
    red_zone, leave_red_zone = 128, bytes.fromhex("4881c480000000")
    # How many words come before the registers depends on the release of Boost.
    for first in (1, 2, 3):
        words = memoryview(read_bytes(context + 8 * first, 8 * len(names))).cast("Q")
        registers = dict(zip(names, words), rsp=context + 8 * (first + len(names)))
        if is_code(registers["rip"]):
            if read_bytes(registers["rip"], len(leave_red_zone)) == leave_red_zone:
                registers["rsp"] += red_zone
            return registers
    raise gdb.GdbError("This release of Boost.Context saves a task's registers in a way that heddle does not know.")


def is_code(address: int) -> bool:
    return " in section .text" in quietly(f"info symbol {address}")


class TaskUnwinder(Unwinder):
    """Tells gdb that a suspended task called the innermost frame. That shows its stack, and changes no register."""

    def __init__(self) -> None:
        super().__init__("heddle task")
        self.enabled = False
        self.innermost = (0, 0)
        self.registers: dict[str, int] = {}

    def view(self, task: Task | None) -> None:
        """None stands for the running task."""
        self.enabled = False
        gdb.invalidate_cached_frames()
        if task is not None:
            frame = gdb.newest_frame()
            self.registers = saved_registers(task["context"])
            self.innermost = (frame.pc(), int(frame.read_register("rsp")))
            self.enabled = True
            gdb.invalidate_cached_frames()

    def is_borrowed(self, frame: gdb.Frame) -> bool:
        """Whether it is the running task's innermost frame, on top of the stack of another."""
        return self.enabled and (frame.pc(), int(frame.read_register("rsp"))) == self.innermost

    def __call__(self, frame: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        pc, sp = frame.read_register("rip"), frame.read_register("rsp")
        if (int(pc), int(sp)) != self.innermost:
            return None
        # gdb takes a stack for corrupt unless each caller lies above its callee.
        info = frame.create_unwind_info(FrameId(gdb.Value(self.registers["rsp"] - 8).cast(sp.type), pc))
        for name, value in self.registers.items():
            info.add_saved_register(name, gdb.Value(value.to_bytes(8, "little"), frame.read_register(name).type))
        return info


# Going from step to step.

@contextmanager
def breakpoints_disabled() -> Iterator[None]:
    enabled = [point for point in gdb.breakpoints() if point.enabled and point.visible]
    for point in enabled:
        point.enabled = False
    try:
        yield
    finally:
        for point in enabled:
            if point.is_valid():
                point.enabled = True


class Session:
    def __init__(self) -> None:
        self.is_driving = False  # One of these commands lets the program run, and will itself say where it stops.
        self.program = gdb.current_progspace().filename
        self.stop: Stop | None = None
        self.step = 0  # That `stop` describes.
        self.last_step = 0
        self.is_at_trap = False
        self.unwinder = TaskUnwinder()
        register_unwinder(None, self.unwinder, replace=True)
        gdb.events.stop.connect(self.on_stop)
        gdb.events.cont.connect(self.on_resume)
        gdb.events.exited.connect(self.on_exit)

    def on_resume(self, _event: object) -> None:
        self.is_at_trap = self.unwinder.enabled = False

    def on_exit(self, _event: object) -> None:
        self.stop = None
        self.is_at_trap = self.unwinder.enabled = False

    def on_stop(self, _event: object) -> None:
        try:
            text = read_word(Word.TEXT)
        except gdb.error:  # The program has no symbols.
            return
        self.is_at_trap = text != 0
        if self.is_at_trap and not read_word(Word.HAS_STOPPED):
            write_word(Word.HAS_STOPPED, 1)
            self.stop = json.loads(read_bytes(text, read_word(Word.TEXT_SIZE)))
            self.step, self.last_step = read_word(Word.STEP), read_word(Word.LAST_STEP)
            if not self.is_driving:
                self.show_step()

    def present_stop(self) -> Stop:
        if self.stop is None:
            raise gdb.GdbError("The replay is not at a step. Go to one with: heddle goto STEP")
        if (step := read_word(Word.STEP)) != self.step:
            raise gdb.GdbError(f"The tasks have moved since step {self.step}, and are now in step {step}. "
                               f'To see them, stop with "heddle next" or "heddle goto {step}".')
        return self.stop

    def running_task(self) -> Task:
        stop = self.present_stop()
        return stop["tasks"][stop["task"]]

    def present_step(self) -> int:
        """Once the run has ended, the one after the last."""
        return read_word(Word.STEP) if is_alive() and self.stop else self.last_step + 1

    def greet(self) -> None:
        """Follows the first `run`."""
        self.is_driving = False
        if self.is_at_trap:
            self.arrive()
            if len(list(users_frames())) > 1:
                print()
                self.print_backtrace()
            print('\n"help heddle" lists the commands for tasks and steps.')
        elif is_alive() and not gdb.execute("info variables -q ^heddle_debugger$", to_string=True).strip():
            print("This program is stripped, so heddle cannot find its tasks. Build it with -g, and do not strip it.")

    def go_to(self, step: int) -> None:
        if step < 1 or 0 < self.last_step < step:
            raise gdb.GdbError(f"There is no step {step}: the trace has steps 1 to {self.last_step}.")
        with self.driving():
            if self.stop and self.present_step() < step <= self.stop["last_here"]:
                self.unwinder.view(None)
                write_word(Word.STOP_AT, step)
                resume("continue")
            else:
                self.replay_to(step)
        if self.is_at_trap:
            self.arrive()
        elif is_alive():
            if self.stop:
                write_word(Word.STOP_AT, 0)
            print(f"Something else stopped the program on its way to step {step}:")
            gdb.execute("frame")
        else:
            raise gdb.GdbError(f"The program ended before step {step}.")

    @contextmanager
    def driving(self) -> Iterator[None]:
        # gdb would announce each trap, and nothing can silence that. So this stops the program just before it.
        point = gdb.Breakpoint("heddle_debugger_notice", internal=True)
        point.silent = self.is_driving = True
        try:
            yield
        finally:
            point.delete()
            self.is_driving = False

    def load_first_program(self) -> None:
        """`heddle replay` may have replaced itself with the program, which `run` would then start without a trace."""
        if self.program and gdb.current_progspace().filename != self.program:
            if is_alive():
                quietly("kill")
            quietly('file "{}"'.format(re.sub(r'(["\\])', r"\\\1", self.program)))

    def replay_to(self, step: int) -> None:
        with breakpoints_disabled():
            quietly(f"set environment HEDDLE_GO_TO {step}")
            try:
                resume("with confirm off -- with print thread-events off -- run")
            finally:
                quietly("unset environment HEDDLE_GO_TO")

    def arrive(self) -> None:
        task = self.running_task()
        # A scenario's actor begins in the interpreter, and calls nothing in its first step.
        is_actor = "ScenarioRun::" in quietly(f"info symbol {task['entries'][0]}")
        enters_code = task["next"].startswith("call") or (task["next"] == "start" and not is_actor)
        if enters_code and innermost_users_frame() is None:
            stop = self.stop
            with self.driving(), breakpoints_disabled():
                self.enter_users_code(task)
            if not is_alive():
                raise gdb.GdbError(f"The program ended in step {self.step}, before it came to any code of yours.")
            self.stop = stop
        self.show_step()

    def enter_users_code(self, task: Task) -> None:
        """Runs to the first line of the user's, or else to the end of this step."""
        # heddle calls the user's code by a pointer, a std::function or a std::thread.
        places = [f"*{address}" for address in task["entries"] if is_code(address)] + ["_M_invoke", "_M_run", "main"]
        points = [gdb.Breakpoint(place, internal=True) for place in places if is_defined(place)]
        write_word(Word.STOPS_AT_END, 1)
        try:
            resume("continue")
            most_moves = 1000
            for _ in range(most_moves):
                if not is_alive() or self.is_at_trap:
                    break
                frame = gdb.newest_frame()
                # At its very first instruction, a function has yet to store its arguments.
                if is_users(frame) and not (frame.pc() in task["entries"] and file_of(frame)):
                    break
                if may_lead_to_user(frame):
                    # Without this mode, gdb may run on for good when inlined code calls a function that has no lines.
                    resume("with step-mode on -- step")
                else:
                    resume("finish" if may_lead_to_user(frame.older()) else "continue")
        finally:
            for point in points:
                point.delete()
            if is_alive():
                write_word(Word.STOPS_AT_END, 0)

    def return_to_users_frame(self) -> None:
        frame = innermost_users_frame()
        if frame is None or frame.level() == 0:
            raise gdb.GdbError("There is no frame of yours to return to.")
        # `finish` cannot return to an inlined frame. Other tasks may pass the same address, on other stacks.
        address = frame.pc()
        point = gdb.Breakpoint(f"*{address}", internal=True)
        point.condition = f"(unsigned long long)$sp == {int(frame.read_register('sp'))}"
        with self.driving():
            try:
                resume("continue")
            finally:
                point.delete()
            has_returned = is_alive() and gdb.newest_frame().pc() == address
            while has_returned and is_alive() and is_inlined_library_code(gdb.newest_frame()):
                resume("finish")
        if is_alive():
            gdb.execute("frame")

    def show_step(self) -> None:
        self.unwinder.view(None)
        task = self.running_task()
        line = f" at {task['line']}" if task["line"] else ""
        print(f"Step {self.step} of {self.last_step}, at {self.present_stop()['time']}: "
              f"{task['name']}: {task['next']}{line}")
        self.select_users_frame(task)

    def select_users_frame(self, task: Task) -> None:
        frame = innermost_users_frame()
        if frame is None:
            print(f"No code of yours is on the stack of {task['name']}" +
                  (f", which is at {task['line']} of the scenario." if task["line"] else "."))
            return
        frame.select()
        gdb.execute("frame")
        if not file_of(frame):
            print("This code has no debug information. Build it with -g to see its lines and variables.")

    def print_backtrace(self) -> None:
        """From the user's innermost frame to the outermost, under gdb's own numbers."""
        levels = [frame.level() for frame in users_frames()]
        gdb.execute(f"frame apply level {levels[0]}-{levels[-1]} echo")

    def find_task(self, word: str) -> Task:
        tasks = self.present_stop()["tasks"]
        found = [task for task in tasks if task["name"] == word] or \
            [task for task in tasks if str(task["number"]) == word]
        # A node that restarts has tasks of the same names as before.
        found = [task for task in found if has_stack(task)] or found[-1:]
        if not found:
            raise gdb.GdbError(f'There is no task "{word}" at this step. "heddle tasks" lists them.')
        if len(found) > 1:
            numbers = ", ".join(str(task["number"]) for task in found)
            raise gdb.GdbError(f'Several tasks are called "{word}". Give one of their numbers: {numbers}.')
        if not has_stack(found[0]):
            raise gdb.GdbError(f"{found[0]['name']} has no stack: it " +
                               ("has not started." if found[0]["next"] else "has ended."))
        return found[0]

    def view(self, task: Task) -> None:
        self.unwinder.view(None if task is self.running_task() else task)

    @contextmanager
    def view_restored(self) -> Iterator[None]:
        """Afterwards the same task is in view, and the same frame selected."""
        level, was_enabled, registers = gdb.selected_frame().level(), self.unwinder.enabled, self.unwinder.registers
        try:
            yield
        finally:
            self.unwinder.enabled, self.unwinder.registers = was_enabled, registers
            gdb.invalidate_cached_frames()
            quietly(f"select-frame level {level}")


def has_stack(task: Task) -> bool:
    return task["state"] == "running" or task["next"] not in ("", "start")


def is_defined(place: str) -> bool:
    try:
        return bool(gdb.decode_line(place)[1])
    except gdb.error:
        return False


heddle_session = Session()


# The commands.

def command(name: str) -> Callable[[Callable[[str], None]], None]:
    """Makes a function of its argument text the command `heddle NAME`, with its docstring as the help."""
    def register(function: Callable[[str], None]) -> None:
        class Command(gdb.Command):
            __doc__ = function.__doc__

            def invoke(self, argument: str, _from_tty: bool) -> None:
                function(argument.strip())

        Command(f"heddle {name}", gdb.COMMAND_USER)
    return register


class Prefix(gdb.Command):
    """Look at the tasks of a heddle replay, and move from step to step."""

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f'There is no command "heddle {argument}". "help heddle" lists them.')
        gdb.execute("help heddle")


Prefix("heddle", gdb.COMMAND_USER, gdb.COMPLETE_NONE, True)


def count_in(argument: str, usage: str) -> int:
    if not re.fullmatch("0*[1-9][0-9]*", argument):
        raise gdb.GdbError(f"Give a number from 1 up: {usage}")
    return int(argument)


@command("tasks")
def list_tasks(_argument: str) -> None:
    """List the tasks, with the step that each takes next and where it stands."""
    rows = [["", "", "task", "state", "next step", "at"]]
    tasks = heddle_session.present_stop()["tasks"]
    with heddle_session.view_restored():
        for task in tasks:
            place = ""
            if has_stack(task):
                try:
                    heddle_session.view(task)
                    place = place_of(task)
                except gdb.GdbError:  # The rest of the row is still of use.
                    place = task["line"]
            mark = "*" if task is heddle_session.running_task() else ""
            rows.append([mark, str(task["number"]), task["name"], task["state"], task["next"], place])
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())


@command("bt")
def print_stack(argument: str) -> None:
    """Print the stack of a task: heddle bt [TASK].
TASK is a name or a number. Without it, this prints the stack of every task that has one."""
    tasks = [heddle_session.find_task(argument)] if argument else \
        [task for task in heddle_session.present_stop()["tasks"] if has_stack(task)]
    with heddle_session.view_restored():
        for task in tasks:
            print(f"{task['name']} ({task['state']}): {task['next']}" + (f" at {task['line']}" if task["line"] else ""))
            heddle_session.view(task)
            if innermost_users_frame():
                heddle_session.print_backtrace()
            else:
                print("No code of yours is on its stack.")


@command("task")
def select_task(argument: str) -> None:
    """Select a task's stack, for up, down, print and info locals: heddle task [TASK].
Without TASK, it is the running task. The selection lasts until the program runs again."""
    task = heddle_session.find_task(argument) if argument else heddle_session.running_task()
    heddle_session.view(task)
    heddle_session.select_users_frame(task)


@command("where")
def show_step(_argument: str) -> None:
    """Say which step this is, and select your frame in it."""
    heddle_session.present_stop()
    heddle_session.show_step()


@command("finish")
def finish_step(_argument: str) -> None:
    """Let the step take effect, and return to your code, where gdb's own next and step work."""
    heddle_session.return_to_users_frame()


@command("next")
def go_forward(argument: str) -> None:
    """Go on to the next step, or so many steps on: heddle next [COUNT]."""
    heddle_session.go_to(heddle_session.present_step() + count_in(argument or "1", "heddle next [COUNT]"))


@command("back")
def go_back(argument: str) -> None:
    """Go back one step or more, by replaying from the start: heddle back [COUNT]."""
    heddle_session.go_to(heddle_session.present_step() - count_in(argument or "1", "heddle back [COUNT]"))


@command("goto")
def go_to_step(argument: str) -> None:
    """Go to a step, forwards or backwards: heddle goto STEP."""
    heddle_session.go_to(count_in(argument, "heddle goto STEP"))


quietly("handle SIGSYS nostop noprint pass")
gdb.execute("define hook-run\npython heddle_session.load_first_program()\nend")
