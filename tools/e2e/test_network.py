"""Simulated descriptors, sockets and signals, against Linux and under real libraries."""
import re
import shutil
import socket
import subprocess

from support import BUILD, HEDDLE, ROOT
from test_exec import FULL, PROGRAMS, build, cases_of
from test_posix import Plain

FAILURES = ("assert", "crash", "data_race", "deadlock", "use_after_free")
OFF_BY_DEFAULT = ("reset", "refuse", "partition", "eintr")
FAULTS = ("short_io", "net_delay", "small_buffer", *OFF_BY_DEFAULT)
RUNS = 10000 if FULL else 200


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


class Network(Plain):
    def check_case(self, program, case, flags=()):
        if not case.startswith(FAILURES):
            return self.explore(program, case, flags=["--runs", 2 if case.startswith("slow") else RUNS], exits=0)
        found = self.failure(program, case, flags=flags)
        self.assertTrue(case.startswith(found["property"]), found)
        self.assertEqual(self.results("replay", found["trace"], exits=1)[0]["failures"][0]["message"], found["message"])
        return found


class Calls(Network):
    def setUp(self):
        super().setUp()
        self.program = self.build_c("network/cases.c")

    def test_each_case_gets_its_verdict(self):
        for case in cases_of("network/cases.c"):
            with self.subTest(case):
                fault = case.partition("_by_")[2]
                if case.startswith("uncontrolled_"):
                    reason = self.explore(self.program, case, exits=3)["reason"]
                    self.assertIn("called " + case.partition("_")[2], reason)
                elif fault in FAULTS:
                    found = self.check_case(self.program, case, ["--faults", fault] if fault in OFF_BY_DEFAULT else [])
                    self.assertRegex(found["message"], r"needs this fault in \w+ at \S+ \(step \d+\): " + fault)
                    without = [] if fault in OFF_BY_DEFAULT else ["--faults", "none"]
                    self.explore(self.program, case, flags=[*without, "--runs", 50], exits=0)
                else:
                    self.check_case(self.program, case)

    def test_linux_agrees(self):
        self.call("gcc", PROGRAMS / "network/cases.c", "-o", "native")
        for case in cases_of("network/cases.c"):
            if case.endswith("natively"):
                with self.subTest(case):
                    self.call("./native", case)

    def test_a_failure_is_told_in_the_programs_terms(self):
        story = self.heddle("exec", "--", self.program, "assert_by_short_io", exits=1).stdout
        self.assertRegex(story, r'write fd 4 \(Unix socket\) -> 2 bytes "ab" +cases.c:\d+')
        message = self.failure(self.program, "deadlock_since_close_wakes_nobody")["message"]
        self.assertRegex(message, r"thread1 waits in read for input on fd 4 \(TCP :\d+ to :\d+\), "
                                  r"whose other end, fd 5, was last used by main at cases.c:\d+")

    def test_a_failure_of_a_sweep_replays(self):
        found = self.results("sweep", "--runs", 50, "--faults", "reset=1", "--", self.program, "assert_by_reset",
                             exits=1)
        self.heddle("replay", found[0]["failures"][0]["trace"], exits=1)

    def test_an_older_linux_keeps_real_descriptors(self):
        self.call("gcc", PROGRAMS / "network/without_dispatch.c", "-o", "older")
        older = ["./older", HEDDLE, "exec", "--runs", 20, "--", self.program]
        self.call(*older, "assert_by_short_io")
        self.assertIn("called connect", self.call(*older, "assert_by_refuse", exits=3).stdout)
        self.assertIn("SIGPIPE", self.call(*older, "crash_by_a_broken_pipe", exits=1).stdout)
        trace, = self.folder.glob("heddle-out/*.trace")
        self.assertNotIn("simulates_io", trace.read_text())
        self.heddle("replay", trace, exits=1)

    def test_a_misspelt_fault_is_refused(self):
        self.assertIn("choose from", self.heddle("exec", "--faults", "rest", "--", self.program, exits=2).stderr)


class Kernel(Plain):
    def test_generated_calls_give_what_linux_gives(self):
        seeds = 2100
        variables = {} if has_ipv6() else {"WITHOUT_IPV6": "1"}
        self.call("gcc", "-O1", PROGRAMS / "network/io_sequences.c", "-o", "native")

        def sequences(name):
            return [text.splitlines() for text in (self.folder / name).read_text(errors="replace").split("seed ")[1:]]

        def on_linux(first, count):
            self.call("./native", first, count, "native.txt", env=variables)
            return sequences("native.txt")

        self.heddle("exec", "--faults", "none", "--runs", 1, "--", self.build_c("network/io_sequences.c"),
                    1, seeds, "simulated.txt", env=variables)
        for seed, expected, found in zip(range(1, seeds + 1), on_linux(1, seeds), sequences("simulated.txt"),
                                         strict=True):
            # A sequence that is held up on a busy machine meets Linux's own timers, such as that of a delayed
            # acknowledgement, which adds an edge. So Linux gets a few more tries where the two differ.
            for _ in range(5):
                if found != expected:
                    [expected] = on_linux(seed, 1)
            self.assertEqual(found, expected)

    def test_a_real_server_is_out_of_reach(self):
        self.write("dial.c", """
            #include <arpa/inet.h>
            #include <errno.h>
            #include <stdlib.h>
            int main(int count, char** words) {
              struct sockaddr_in to = {AF_INET, htons(atoi(words[count - 1])), {htonl(INADDR_LOOPBACK)}};
              const int client = socket(AF_INET, SOCK_STREAM, 0);
              return connect(client, (struct sockaddr*)&to, sizeof to) == 0 || errno != ECONNREFUSED;
            }""")
        self.call(BUILD / "bin/heddle-cc", "dial.c", "-o", "dial")
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.explore("./dial", server.getsockname()[1], flags=["--runs", 5], exits=0)
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)
            self.call("./dial", server.getsockname()[1], exits=1)

    def test_checks_have_sockets_too(self):
        output = self.call(BUILD / "tools/e2e/network_checks").stdout
        self.assertEqual(re.findall(r"^(\w+)  (.*)", output, re.MULTILINE),
                         [("FAILED", "in pieces"), ("passed", "without faults"), ("passed", "a pipe is made"),
                          ("passed", "the pipe outlives its run"), ("passed", "a user is looked up")])

    def test_the_manual_lists_the_table_of_calls(self):
        table = re.findall(r"\b([A-Z_]+)\((\w+)", (ROOT / "sim/plain/os/call_table.inc").read_text())
        groups = {"Harmless": ("HARMLESS", "OPENS", "FOR_FILES"), "Refused": ("REFUSED",),
                  "Simulated": ("MAKES", "USES", "USES_AS", "REPLACED")}
        manual = (ROOT / "docs/system-calls.md").read_text()
        for heading, kinds in groups.items():
            section = manual.split("## " + heading)[1].split("```")[1]
            self.assertEqual(section.split()[1:], sorted(name for kind, name in table if kind in kinds))


class Libraries(Network):
    def require(self, header):
        if subprocess.run(["c++", "-E", "-xc++", "-"], input=f"#if !__has_include(<{header}>)\n#error\n#endif",
                          text=True, capture_output=True, check=False).returncode != 0:
            self.skipTest(header + " is not installed")

    def check_cases(self, program, source):
        for case in cases_of(source):
            with self.subTest(case):
                self.check_case(program, case)

    def test_asio_and_beast(self):
        self.require("boost/beast.hpp")
        self.check_cases(build("network/with_asio.cpp"), "network/with_asio.cpp")

    def test_httplib(self):
        self.require("httplib.h")
        flags = self.call("pkg-config", "--cflags", "--libs", "cpp-httplib").stdout.split()
        self.check_cases(build("network/with_httplib.cpp", "g++", *flags), "network/with_httplib.cpp")

    def test_libuv_libevent_and_zeromq(self):
        for header in ("uv.h", "event2/event.h", "zmq.h"):
            self.require(header)
        source = "network/with_c_libraries.c"
        self.check_cases(self.build_c(source, "g++", "-luv", "-levent", "-lzmq"), source)

    def test_the_manuals_server(self):
        self.require("asio.hpp")
        shutil.copy(ROOT / "docs/examples/echo/server.cpp", self.folder)
        self.follow("docs/network.md", HEDDLE.parent)
