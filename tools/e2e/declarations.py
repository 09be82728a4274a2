"""Lists the public declarations in C++ text, so that the manual's signatures can be compared with the headers.

It only matches brackets, which is enough for heddle's headers. The manual's signatures are not whole C++, so a
compiler could not read them.
"""
import re

TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\d[\w\']*|\'(?:\\.|[^\'\\])\'|//.*|/\*(?s:.*?)\*/|^#(?:.*\\\n)*.*|\w+|::|\S',
                   re.MULTILINE)
CLOSERS = {"(": ")", "[": "]", "{": "}"}
LEFT_OUT = ["constexpr", "final", "inline", "noexcept", "override"]


def nest(tokens, closer=None):
    """Makes each pair of brackets a list, which begins and ends with them."""
    items = []
    for token in tokens:
        if token == closer:
            break
        if not token.startswith(("//", "/*", "#")):
            items.append([token, *nest(tokens, CLOSERS[token]), CLOSERS[token]] if token in CLOSERS else token)
    return items


def is_group(item, opener):
    return isinstance(item, list) and item[0] == opener


def spell(items):
    text = " ".join(spell(item) if isinstance(item, list) else item for item in items if item not in LEFT_OUT)
    return re.sub(r"\[ \[ nodiscard \] \] |detail :: |, (?=}$)", "", text)


def without_template_head(statement):
    if statement[0] != "template":
        return statement
    end = next(index for index, item in enumerate(statement)
               if item == ">" and statement[:index].count("<") == statement[:index].count(">") + 1)
    return statement[end + 1:]


def parameters_at(statement):
    """The index of a function's parameters, or None if the statement declares no function."""
    for index, item in enumerate(statement):
        if item == "=" and "operator" not in statement[:index]:
            break
        if is_group(item, "("):
            return index
    return None


def statements(items):
    """Splits the items of a scope. A label such as `public:` is a statement of its own."""
    statement = []
    for item, following in zip(items, [*items[1:], None]):
        if item != ";":
            statement.append(item)
        # Braces before a comma or other braces initialise a member.
        ends_body = (is_group(item, "{") and following != "," and not is_group(following, "{")
                     and ("namespace" in statement or parameters_at(without_template_head(statement)) is not None))
        is_label = statement in (["public", ":"], ["protected", ":"], ["private", ":"])
        if statement and (item == ";" or ends_body or is_label):
            yield without_template_head(statement)
            statement = []


def walk(items, scope, found, is_public=True):
    for statement in statements(items):
        first, last = statement[0], statement[-1]
        if last == ":":
            is_public = first == "public"
        elif not is_public or first in ("friend", "static_assert") or "~" in statement or last == "delete":
            continue
        elif first == "namespace":
            walk(last[1:-1], scope + tuple(word for word in statement[1:-1] if word != "::"), found)
        elif first in ("class", "struct"):
            if is_group(last, "{"):
                add_class(statement, scope, found)
        elif (at := parameters_at(statement)) is not None:
            is_const = statement[at + 1:at + 2] == ["const"]
            found.add((scope, spell(statement[at - 1:at]), spell(statement[:at + 1 + is_const])))
        else:
            found.add((scope, statement[2] if first == "enum" else None, spell(statement)))


def add_class(statement, scope, found):
    kind, name, *bases, body = statement
    found.add((scope, name, f"{kind} {name}"))
    walk(body[1:-1], (*scope, name), found, is_public=kind == "struct")
    # A user sees the members of a public base in `detail` as those of the class itself.
    if bases[:4] == [":", "public", "detail", "::"]:
        found |= {((*scope, name), member, text) for where, member, text in found
                  if where == (*scope, "detail", bases[4]) and member != bases[4]}


def public_declarations(text):
    """Each declaration in namespace heddle, as the classes around it, its name and its tokens.

    Only types and functions have a name. Destructors and deleted functions are left out.
    """
    found = set()
    walk(nest(iter(TOKEN.findall(text))), (), found)
    return {(scope[1:], name, tokens) for scope, name, tokens in found
            if scope[:1] == ("heddle",) and "detail" not in scope}
