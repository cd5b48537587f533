// Runs the class in an executor.py, and has mapper.py word its answer.

/** Defines `handler`, which is given `{params, config}` and answers `{output, reply, mapperError}`. */
export const CLASS_HANDLER = String.raw`
import dataclasses, enum, importlib, inspect, re, types
from importlib import machinery, util
sys.path.insert(0, folder)
PACKAGE = "_skill"
has = lambda *path: os.path.isfile(os.path.join(folder, *path))

def source_to_code(self, data, path, *rest, compile_plain=machinery.SourceFileLoader.source_to_code, **options):
    if str(path).startswith(folder) and not re.match(rb"(?:.*\n)?[ \t]*#.*coding[:=]", data):
        try:
            data.decode("utf-8")
        except UnicodeDecodeError:
            data = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "gb18030")
    return compile_plain(self, data, path, *rest, **options)
machinery.SourceFileLoader.source_to_code = source_to_code

class OwnModules:
    """The folder is a package, for relative imports. A plain import must give the same module, not a second copy."""
    def find_spec(self, name, path=None, target=None):
        top = name.split(".")[0]
        is_own = has(top + ".py") or has(top, "__init__.py")
        if is_own and top not in sys.builtin_module_names and util.find_spec(PACKAGE + "." + name):
            return machinery.ModuleSpec(name, self)
    def create_module(self, spec):
        return None
    def exec_module(self, module):
        del sys.modules[module.__name__]
        sys.modules[module.__name__] = importlib.import_module(PACKAGE + "." + module.__name__)

def load_package():
    package = sys.modules[PACKAGE] = types.ModuleType(PACKAGE)
    package.__path__ = [folder]
    sys.meta_path.insert(0, OwnModules())
    if has("__init__.py"):
        spec = util.spec_from_file_location(PACKAGE, os.path.join(folder, "__init__.py"))
        sys.modules[PACKAGE] = util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[PACKAGE])

def parameters_of(function):
    return [each for each in inspect.signature(function).parameters.values() if each.name not in ("self", "cls")]

def build(kind, config):
    # A constructor that only passes its arguments on takes those of its base.
    chain = [parameters_of(each.__init__) for each in kind.__mro__[:-1] if inspect.isfunction(vars(each).get("__init__"))]
    is_rest = lambda each: each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    taken = next((each for each in chain if not each or not all(map(is_rest, each))), [])
    given, path = {}, os.path.join(folder, "config.yaml")
    for each in taken:
        name, is_needed = each.name.lower(), each.default is each.empty
        if is_rest(each):
            continue
        is_config = re.fullmatch("(?:skill_)?(?:config|cfg|conf|settings)", name)
        if name in CONTEXT_NAMES:
            given[each.name] = context
        elif re.fullmatch("(?:config|cfg|conf|yaml)_?(?:path|file)", name) or is_config and each.annotation in (str, "str"):
            if is_needed or each.default is None:
                given[each.name] = path
        elif is_needed and re.fullmatch("(?:skill|base|root)_(?:dir|path)", name):
            given[each.name] = folder
        elif is_config or is_needed and re.search("conf|cfg|settings|options", name):
            given[each.name] = config
    return kind(**given)

def find(module, method, config):
    """The function of that name, or the method of the one class that is meant. A guess could run the wrong code."""
    kinds = {each for each in vars(module).values()
             if inspect.isclass(each) and callable(getattr(each, method, None)) and not inspect.isabstract(each)
             and each.__module__.startswith(PACKAGE)}
    is_ours = lambda function: [each.name for each in parameters_of(function)][:1] in (["params"], ["raw"])
    function = getattr(module, method, None)
    if inspect.isfunction(function) and (not kinds or method != "execute" or is_ours(function)):
        return function
    section = config.get("executor")
    named = str(section.get("class", "") if isinstance(section, dict) else "").split(".")[-1]
    for is_meant in (lambda kind: kind.__name__ == named,
                     lambda kind: not any(other is not kind and kind in other.__mro__ for other in kinds),
                     lambda kind: is_ours(getattr(kind, method)),
                     lambda kind: kind.__module__ == module.__name__):
        kinds = set(filter(is_meant, kinds)) or kinds
    if len(kinds) > 1:
        names = ", ".join(sorted(kind.__name__ for kind in kinds))
        hint = " Name one as executor.class in config.yaml." if method == "execute" else ""
        sys.exit("Several classes have %s(): %s.%s" % (method, names, hint))
    return getattr(build(kinds.pop(), config), method) if kinds else None

def plain(value, key=None):
    if isinstance(value, enum.Enum):
        is_named = key == "status" and (value.name.lower() in ("success", "failed", "rejected", "pending") or not isinstance(value.value, str))
        return value.name.lower() if is_named else plain(value.value)
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, float):
        return value if value - value == 0 else None
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif dataclasses.is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    elif not isinstance(value, dict) and hasattr(value, "status"):
        names = ["status", *getattr(value, "__dict__", getattr(value, "__slots__", ()))]
        value = {name: getattr(value, name, None) for name in names if not name.startswith("_")}
    if isinstance(value, dict):
        return {str(plain(name)): plain(each, name) for name, each in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [plain(each) for each in value]
    return value.isoformat() if hasattr(value, "isoformat") else str(value)

def answer_of(raw):
    output = plain(raw, "status")
    if isinstance(output, dict):
        return output
    if isinstance(raw, tuple) and len(raw) == 2:
        return {"status": plain(raw[0], "status"), "message" if isinstance(raw[1], str) else "data": output[1]}
    return {"status": None, "data": output} if isinstance(output, list) else {"status": output}

def handler(call):
    params, config = call["params"], call["config"]
    load_package()
    # Both load first, so that a broken mapper is found before anything is written.
    execute = find(importlib.import_module(PACKAGE + ".executor"), "execute", config)
    if not execute:
        sys.exit("executor.py has no class with execute(params) that can be created.")
    mapper = has("mapper.py") and find(importlib.import_module(PACKAGE + ".mapper"), "map_output", config)
    mapper = mapper or getattr(getattr(execute, "__self__", None), "map_output", None)
    taken = parameters_of(execute)
    if not taken or taken[0].kind is taken[0].VAR_KEYWORD:
        raw = awaited(execute(**(params if taken else {})))
    else:
        raw = awaited(execute(params, **extras_for(execute)))
    result = {"output": answer_of(raw)}
    try:
        result["reply"] = plain(awaited(mapper(raw))) if mapper else None
    except Exception as error:
        result["mapperError"] = "%s: %s" % (type(error).__name__, error)
    return result
`
