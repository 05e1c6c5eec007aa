"""What we know of .NET's own types: enough to choose overloads, and to follow our values through them.

A library type is an `Outside` with its simple name. A member of one is `Outside(".Name", (receiver,))`.
"""

from collections.abc import Callable

from codewell.graph.resolve.rules import by_word
from codewell.graph.resolve.values import OPAQUE, Outside, Value
from codewell.languages.csharp.marks import ARRAY, GRID, NULLABLE


def _words(text: str) -> set[str]:
    return set(text.split())


OBJECT, STRING, BOOLEAN, VOID, INT = map(Outside, ("object", "string", "boolean", "void", "int"))

KEYWORDS = by_word(
    object="Object", string="String", boolean="Boolean", char="Char", byte="Byte", sbyte="SByte",
    short="Int16", ushort="UInt16", int="Int32", uint="UInt32", long="Int64", ulong="UInt64",
    float="Single", double="Double", decimal="Decimal",
)  # fmt: skip

# Each number's implicit conversions.
WIDER = {
    name: f"{wider} float double decimal".split()
    for name, wider in {
        "sbyte": "short int long",
        "byte": "short ushort int uint long ulong",
        "short": "int long",
        "ushort": "int uint long ulong",
        "char": "ushort int uint long ulong",
        "int": "long",
        "uint": "long ulong",
        "long": "",
        "ulong": "",
    }.items()
} | {"float": ["double"], "double": [], "decimal": []}

_ENUMS = _words(
    "StringComparison StringSplitOptions BindingFlags DayOfWeek ConsoleColor ConsoleKey HttpStatusCode"
)
VALUE_TYPES = {*WIDER, *_ENUMS, NULLABLE} | _words(
    "boolean DateTime DateTimeOffset DateOnly TimeOnly TimeSpan Guid CancellationToken KeyValuePair ValueTask"
    " Span ReadOnlySpan Memory ReadOnlyMemory ImmutableArray ValueType Enum"
)
SPANS = ("Span", "ReadOnlySpan")  # which cannot be boxed, or stand for a type variable
CALLBACKS = frozenset({"Func", "Action", "Predicate", "Comparison", "Converter", "EventHandler"})
SEALED = (VALUE_TYPES - {"ValueType", "Enum"}) | CALLBACKS | {"string", "StringBuilder", ARRAY}

# The direct supertypes, which have the same type arguments.
_BASES = {
    name: bases.split()
    for names, bases in {
        f"{ARRAY} List Collection ReadOnlyCollection ImmutableArray ImmutableList": "IList IReadOnlyList",
        "ObservableCollection": "Collection",
        "IList ISet": "ICollection",
        "IReadOnlyList IReadOnlySet Queue Stack": "IReadOnlyCollection",
        "ConcurrentQueue ConcurrentStack ConcurrentBag": "IReadOnlyCollection",
        "LinkedList": "ICollection IReadOnlyCollection",
        "HashSet SortedSet ImmutableHashSet FrozenSet": "ISet IReadOnlySet",
        f"{GRID} ICollection IReadOnlyCollection IOrderedEnumerable IQueryable": "IEnumerable",
        "DbSet IOrderedQueryable": "IQueryable",
        "Dictionary SortedDictionary SortedList ConcurrentDictionary": "IDictionary IReadOnlyDictionary",
        "ReadOnlyDictionary ImmutableDictionary FrozenDictionary": "IDictionary IReadOnlyDictionary",
        "StringWriter StreamWriter": "TextWriter",
        "StringReader StreamReader": "TextReader",
        "MemoryStream FileStream": "Stream",
        "TextWriter TextReader Stream": "IDisposable",
        "CultureInfo": "IFormatProvider",
        "Type PropertyInfo FieldInfo MethodInfo": "MemberInfo",
        "LambdaExpression MemberExpression": "Expression",
        "Span": "ReadOnlySpan",
        "Memory": "ReadOnlyMemory",
        "ServiceCollection": "IServiceCollection",
    }.items()
    for name in names.split()
}
# Those whose supertypes we know, as far as programs pass them.
KNOWN = {*_BASES, *(base for bases in _BASES.values() for base in bases), *SEALED, *VALUE_TYPES} | _words(
    "object void Exception Task Uri Regex Encoding Lazy Attribute Delegate IEnumerator"
)
COVARIANT = frozenset(
    {ARRAY, "IEnumerable", "IReadOnlyList", "IReadOnlyCollection", "IQueryable", "IEnumerator"}
)

OBJECT_METHODS = _words("ToString Equals GetHashCode GetType ReferenceEquals MemberwiseClone")
# Their own methods come before an extension of the same name.
OWN_METHODS = {
    "List": _words("Add AddRange Contains ForEach IndexOf Remove RemoveAll Reverse ToArray"),
    "IList": _words("IndexOf Insert RemoveAt"),
    "ICollection": _words("Add Clear Contains CopyTo Remove"),
    "IDictionary": _words("Add ContainsKey Remove TryAdd TryGetValue"),
    "StringBuilder": _words("Append AppendFormat AppendJoin AppendLine Replace"),
    "string": _words("Contains EndsWith IndexOf Replace Split StartsWith Substring Trim TrimEnd TrimStart"),
}

# The types of members, whatever library type they belong to.
_PLAIN_TYPES = by_word(
    string="ToString Substring Trim TrimEnd TrimStart ToLower ToUpper ToLowerInvariant ToUpperInvariant"
    " PadLeft PadRight Format Name FullName Message NewLine ReadToEnd ReadLine ReadAllText",
    boolean="Equals Any All Contains ContainsKey StartsWith EndsWith IsNullOrEmpty IsNullOrWhiteSpace"
    " HasValue TryGetValue TryParse ReferenceEquals HasFlag IsMatch",
    int="Count Length IndexOf LastIndexOf GetHashCode CompareTo",
    Type="GetType PropertyType FieldType DeclaringType BaseType",
    PropertyInfo="GetProperty",
    MethodInfo="GetMethod",
    StringBuilder="GetStringBuilder AppendLine AppendFormat",
    CultureInfo="InvariantCulture CurrentCulture CurrentUICulture",
    IServiceCollection="Services AddSingleton AddScoped AddTransient",
    WebApplicationBuilder="CreateBuilder",
)
_OF_STRINGS = _words("Empty Join Concat Replace Insert Remove Intern")
_OF_AMOUNTS = _words("MaxValue MinValue Parse Now UtcNow Today Zero NewGuid Empty None")  # of their own type
# Given one type argument, they give a value of it.
FACTORIES = _words(
    "GetService GetRequiredService CreateInstance Deserialize DeserializeObject Resolve Of For As IsType"
    " IsAssignableFrom IsAny Throws GetCustomAttribute GetComponent AddComponent"
)


def sequence(element: Value, name: str = "IEnumerable") -> Outside:
    return Outside(name, (element,))


# What the methods of sequences give, from their element.
_FROM_ELEMENT: dict[str, Callable[[Value], Value]] = {
    name: outcome
    for names, outcome in (
        (
            "First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt ElementAtOrDefault"
            " MinBy MaxBy Find FindLast Peek Pop Dequeue this[]",
            lambda element: element,
        ),
        (
            "Where OrderBy OrderByDescending ThenBy ThenByDescending Skip SkipWhile Take TakeWhile"
            " Distinct DistinctBy Concat Union Except Intersect Reverse Append Prepend AsEnumerable"
            " AsQueryable DefaultIfEmpty AsNoTracking Include",
            sequence,
        ),
        ("ToList FindAll GetRange", lambda element: sequence(element, "List")),
        ("ToArray", lambda element: sequence(element, ARRAY)),
        ("AsSpan", lambda element: sequence(element, "Span")),
        ("ToHashSet", lambda element: sequence(element, "HashSet")),
        ("AsReadOnly ToImmutableArray ToImmutableList", lambda element: sequence(element, "IReadOnlyList")),
        ("GetEnumerator", lambda element: sequence(element, "IEnumerator")),
    )
    for name in names.split()
}
# Their lambdas are given an element.
TAKE_ELEMENT = {*_FROM_ELEMENT} | _words(
    "Select SelectMany GroupBy ToDictionary ToLookup Any All Count Sum Min Max Average ForEach RemoveAll"
    " Exists FindIndex TrueForAll ConvertAll"
)
_HOLDERS = by_word(
    Value=f"Lazy {NULLABLE} AsyncLocal ThreadLocal IOptions", Result="Task ValueTask", Object="Mock"
)
_HOLDERS |= {"IEnumerator": "Current"}


def is_interface(name: str) -> bool:
    return name[:1] == "I" and name[1:2].isupper() and name[2:3].islower()


def supertypes(type_: Outside) -> list[Outside]:
    """Itself first."""
    name, arguments = type_.name, type_.arguments
    bases = [Outside(base, arguments) for base in _BASES.get(name, ())]
    if name in ("IDictionary", "IReadOnlyDictionary") and arguments:
        bases = [sequence(Outside("KeyValuePair", arguments), "IReadOnlyCollection")]
    elif name == "IGrouping":
        bases = [sequence(type_.argument(1))]
    elif name == "string":
        bases = [sequence(Outside("char")), sequence(Outside("char"), "ReadOnlySpan")]
    elif name == ARRAY:
        bases += [Outside("Span", arguments), Outside("Memory", arguments)]
    elif name in ("IEnumerable", "IList", "ICollection", "Task") and arguments:
        bases.append(Outside(name))
    elif name == "Expression" and arguments:
        bases = [Outside("LambdaExpression")]
    elif name.endswith("Exception") and name != "Exception":
        bases = [Outside("Exception")]
    elif name in CALLBACKS:
        bases = [Outside("Delegate")]
    return list(dict.fromkeys([type_, *(above for base in bases for above in supertypes(base))]))


def signature(callback: Outside) -> tuple[tuple[Value, ...], Value] | None:
    """The parameters and the result of a delegate."""
    arguments = callback.arguments
    return {
        "Func": (arguments[:-1], callback.argument(-1)),
        "Converter": (arguments[:-1], callback.argument(-1)),
        "Action": (arguments, VOID),
        "Predicate": (arguments, BOOLEAN),
        "Comparison": (arguments * 2, INT),
        "EventHandler": ((OBJECT, callback.argument(0)), VOID),
    }.get(callback.name)


def element(types: list[Outside]) -> Value:
    """What iterating gives, for a value with these types."""
    names = ("IEnumerable", "IAsyncEnumerable", "ReadOnlySpan")
    return next((type_.argument(0) for type_ in types if type_.name in names and type_.arguments), None)


def dictionary(types: list[Outside]) -> Outside | None:
    return next((type_ for type_ in types if type_.name in ("IDictionary", "IReadOnlyDictionary")), None)


def member_type(types: list[Outside], name: str) -> Value:
    """Of a property, or of what a method gives whatever its arguments. None if we cannot tell."""
    for type_ in types:
        if _HOLDERS.get(type_.name) == name or (type_.name, name) == (NULLABLE, "GetValueOrDefault"):
            return type_.argument(0)
        if type_.name in ("KeyValuePair", "IGrouping") and name in ("Key", "Value"):
            return type_.argument(name == "Value")
        if type_.name.startswith("(") or type_.name == "Tuple":
            labels = type_.name.strip("()").split(",")
            items = {f"Item{n}": item for n, item in enumerate(type_.arguments, 1)}
            return (items | dict(zip(labels, type_.arguments, strict=False))).get(name)
        if name == "ConfigureAwait" or (type_.name == "string" and name in _OF_STRINGS):
            return type_
        if (type_.name, name) == ("WebApplicationBuilder", "Build"):
            return Outside("WebApplication")
    if table := dictionary(types):
        if name in ("this[]", "GetValueOrDefault", "GetOrAdd"):
            return table.argument(1)
        if name in ("Keys", "Values"):
            return sequence(table.argument(name == "Values"), "ICollection")
    if name in _FROM_ELEMENT and (item := element(types)):
        return _FROM_ELEMENT[name](item)
    return Outside(_PLAIN_TYPES[name]) if name in _PLAIN_TYPES else None


def static_member_type(owner: str, name: str) -> Value:
    """The same for `Owner.Name`, which holds nothing of ours."""
    owner = "boolean" if owner == "bool" else KEYWORDS.get(owner, owner)
    is_amount = owner in VALUE_TYPES and (name in _OF_AMOUNTS or name.startswith("From"))
    if is_amount or owner in _ENUMS or (owner == "string" and name in _OF_STRINGS):
        return Outside(owner)
    if (owner, name) == ("Task", "CompletedTask"):
        return Outside("Task")
    return Outside(_PLAIN_TYPES[name]) if name in _PLAIN_TYPES else OPAQUE
