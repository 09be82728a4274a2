"""The rules of docs/files.md by brute force: every state that a power loss may leave after some calls.

Data is a string with one letter for each half of a sector, and "0" for zeros.
"""
import copy
from itertools import product

UNITS = 2  # In a sector.


def resized(data, size):
    return data[:size].ljust(size, "0")


def with_letter(data, place, letter):
    return resized(data, place) + letter + data[place + 1:]


class File:
    def __init__(self, data=""):
        self.first = self.data = data
        self.changes = []  # Each is (offset, letters) or (size, None).
        self.lengths = [(0, len(data))]  # Each is a possible length, after so many changes.
        self.pending = set()  # Each is (index of a write, sector).

    def write(self, letters, offset):
        self.changes.append((offset, letters))
        for place, letter in enumerate(letters, offset):
            self.pending.add((len(self.changes) - 1, place // UNITS))
            if place >= len(self.data) and ((place + 1) % UNITS == 0 or place + 1 == offset + len(letters)):
                self.lengths.append((len(self.changes), place + 1))
            self.data = with_letter(self.data, place, letter)

    def truncate(self, size):
        if size != len(self.data):
            self.changes.append((size, None))
            self.data = resized(self.data, size)
            self.lengths.append((len(self.changes), size))

    def sync(self, sectors=range(100)):
        self.pending = {piece for piece in self.pending if piece[1] not in sectors}
        self.lengths = [(len(self.changes), len(self.data))]

    def replay(self, kept_resizes, lost, end):
        data = self.first
        for index, (number, letters) in enumerate(self.changes[:end]):
            if letters is None and index < kept_resizes:
                data = resized(data, number)
            for place, letter in enumerate(letters or "", number):
                if (index, place // UNITS) not in lost:
                    data = with_letter(data, place, letter)
        return data

    def states(self, is_ext4, flushed):
        """The first `flushed` changes are known to have survived."""
        pending = [piece for piece in self.pending if piece[0] >= flushed]
        sizes = [len(self.replay(count, (), count)) for count in range(len(self.changes) + 1)]
        lengths = [each for each in self.lengths if each[0] > flushed]
        if self.lengths[0][0] <= flushed:
            lengths.append((flushed, sizes[flushed]))
        found = set()
        for (count, size), flags in product(lengths, product((False, True), repeat=len(pending))):
            lost = {piece for piece, is_lost in zip(pending, flags) if is_lost}
            if any(one[1] == other[1] and one[0] < other[0] and other not in lost for one in lost for other in pending):
                continue
            cuts = [index for index in range(count, len(self.changes)) if sizes[index + 1] < sizes[index]]
            found.add(resized(self.replay(count, lost, cuts[0] if is_ext4 and cuts else None), size))
        return found


class Change:
    """One call's edits of names, each (directory, name, what it is to lead to)."""

    def __init__(self, edits, replaced, way):
        self.edits = edits
        self.replaced = replaced
        self.way = way  # For a move between directories, the names that lead to the new one.
        self.is_durable = self.is_removal_durable = False
        self.flushed = 0

    def builds_on(self, earlier):
        names = {edit[:2] for edit in self.edits} | self.way
        edits = earlier.edits[1:] if earlier.is_removal_durable else earlier.edits
        return any(edit[:2] in names or edit[0] == self.replaced for edit in edits)


class Disk:
    def __init__(self, is_ext4, files):
        self.is_ext4 = is_ext4
        self.inodes = [None]  # None for a directory.
        self.names = {}
        self.changes = []
        for path, data in files.items():
            self.names[self.place(path)] = self.new_inode(None if data == "/" else File(data))
        self.first_names = dict(self.names)

    def new_inode(self, inode):
        self.inodes.append(inode)
        return len(self.inodes) - 1

    def place(self, path):
        folder, _, name = path.rpartition("/")
        return self.number(folder or "."), name

    def number(self, path):
        return 0 if path == "." else self.names.get(self.place(path))

    def paths(self, names, folder=0, prefix=""):
        for (parent, name), number in names.items():
            if parent == folder and number is not None:
                yield prefix + name, number
                yield from self.paths(names, number, f"{prefix}{name}/")

    def edit(self, *edits):
        target = edits[-1][0]
        placed = [(*self.place(path), number) for path, number in edits]
        parts = target.split("/")
        way = {self.place("/".join(parts[:end])) for end in range(1, len(parts)) if placed[0][0] != placed[-1][0]}
        change = Change(placed, self.number(target), way)
        if len(edits) == 2 and change.replaced is not None and self.inodes[edits[1][1]] and self.is_ext4:
            change.flushed = len(self.inodes[edits[1][1]].changes)
        self.changes.append(change)
        self.names.update({edit[:2]: edit[2] for edit in placed})

    def make_durable(self, index):
        pending = [] if self.changes[index].is_durable else range(index)
        for earlier in pending:
            if self.is_ext4 or self.changes[index].builds_on(self.changes[earlier]):
                self.make_durable(earlier)
        self.changes[index].is_durable = True

    def sync_names(self, number):
        for index, change in enumerate(self.changes):
            involved = {change.replaced, *(each for edit in change.edits for each in (edit[0], edit[2]))}
            if number in involved if self.is_ext4 else change.edits[-1][0] == number:
                self.make_durable(index)
        for index, change in enumerate(self.changes):
            if not self.is_ext4 and not change.is_durable and change.edits[0][0] == number and len(change.edits) == 2:
                removal = Change(change.edits[:1], None, set())
                for earlier in range(index):
                    if removal.builds_on(self.changes[earlier]):
                        self.make_durable(earlier)
                change.is_removal_durable = True

    def call(self, verb, path=".", other=None, offset=None):
        number = self.number(path)
        if verb in ("create", "mkdir"):
            self.edit((path, self.new_inode(File() if verb == "create" else None)))
        elif verb == "write":
            self.inodes[number].write(other, int(offset))
        elif verb == "truncate":
            self.inodes[number].truncate(int(other))
        elif verb == "fsync":
            if self.inodes[number]:
                self.inodes[number].sync(*([other] if other else []))
            self.sync_names(number)
        elif verb == "sync":
            for number, inode in enumerate(self.inodes):
                self.sync_names(number)
                inode and inode.sync()
        else:
            self.edit(*{"rename": [(path, None), (other, number)], "link": [(other, number)],
                        "remove": [(path, None)]}[verb])

    def states(self):
        found = set()
        for kept in product(*([True] if change.is_durable else [True, False] for change in self.changes)):
            if any(kept[late] and not kept[early] and not change.is_durable and
                   (self.is_ext4 or change.builds_on(self.changes[early]))
                   for late, change in enumerate(self.changes) for early in range(late)):
                continue
            names, flushed = dict(self.first_names), {}
            for change, is_kept in zip(self.changes, kept):
                edits = change.edits if is_kept else change.edits[:change.is_removal_durable]
                names.update({edit[:2]: edit[2] for edit in edits})
                if is_kept and change.flushed:
                    flushed[change.edits[1][2]] = change.flushed
            paths = dict(self.paths(names))
            numbers = sorted(set(paths.values()))
            for contents in product(*(self.inodes[number].states(self.is_ext4, flushed.get(number, 0))
                                      if self.inodes[number] else "/" for number in numbers)):
                found.add(frozenset((path, contents[numbers.index(number)]) for path, number in paths.items()))
        return found


def allowed_states(disk, calls):
    """Each is how many calls are known to have returned, and the files."""
    disk = copy.deepcopy(disk)
    found = {(0, state) for state in disk.states()}
    for done, (verb, *words) in enumerate(map(str.split, calls)):
        if verb == "dsync":
            disk.call("write", *words)
            found |= {(done, state) for state in disk.states()}
            offset = int(words[2])
            disk.call("fsync", words[0], range(offset // UNITS, (offset + len(words[1]) - 1) // UNITS + 1))
        else:
            disk.call(verb, *words)
        found |= set(product((done, done + 1), disk.states()))
    return found


def random_calls(random, disk, count):
    """Calls that all succeed."""
    disk = copy.deepcopy(disk)
    calls = []
    verbs = random.choice([["write", "write", "dsync", "truncate", "fsync"],
                           ["create", "mkdir", "rename", "rename", "link", "remove", "fsync"],
                           ["create", "write", "write", "truncate", "rename", "rename", "fsync", "fsync", "sync"]])
    while len(calls) < count:
        paths = dict(disk.paths(disk.names))
        files = [path for path, number in paths.items() if disk.inodes[number]]
        folders = [path for path in paths if path not in files]
        names = [folder + name for folder in ["", *(path + "/" for path in folders)] for name in "abe"]
        free = [name for name in names if name not in paths]
        letters = "ABCDEFGHIJ"[len(calls)] * random.randint(1, 3)
        writes = [(path, letters, str(random.randint(0, 4))) for path in files]
        options = {
            "create": product(free), "mkdir": product(free), "write": writes, "dsync": writes,
            "truncate": product(files, "0135"), "fsync": product([".", *paths]), "sync": [()],
            "link": product(files, free),
            "remove": [(path,) for path in paths if not any(other.startswith(path + "/") for other in paths)],
            "rename": [(one, other) for one in paths for other in (free + files if one in files else free)
                       if paths[one] != paths.get(other) and not other.startswith(one + "/")],
        }
        verb = random.choice(verbs)
        if choices := list(options[verb]):
            words = random.choice(choices)
            calls.append(" ".join((verb, *words)))
            disk.call("write" if verb == "dsync" else verb, *words)
    return calls
