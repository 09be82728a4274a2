import shutil

from support import BUILD, ROOT, Case


class Package(Case):
    def build_example(self, name):
        """Builds an example outside the checkout, against the installed package."""
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        shutil.copytree(ROOT / "docs" / "examples" / name, self.folder / name)
        self.call("cmake", "-S", name, "-B", "built", f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}")
        self.call("cmake", "--build", "built", "--parallel", 2)
        return self.folder / "built"

    def test_a_team_registers_its_own_system(self):
        program = self.build_example("account") / "account-sim"
        output = self.call(program, "run", "account/scenarios", exits=1).stdout
        self.assertIn("never_overdrawn", output)
        self.assertRegex(output, r"account.cpp:\d+")
        self.call("prefix/bin/heddle", "run", "prefix/share/heddle/scenarios/queue/order.yaml")
