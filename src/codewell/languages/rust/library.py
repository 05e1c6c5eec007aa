"""What the types and methods of Rust's standard library give."""

from codewell.graph.resolve.rules import by_word, methods_of

SHAPES = by_word(
    list="Vec VecDeque HashSet BTreeSet BinaryHeap LinkedList SmallVec IndexSet Iterator IntoIterator Iter"
    " IterMut IntoIter Peekable ExactSizeIterator DoubleEndedIterator",
    map="HashMap BTreeMap IndexMap",
    option="Option Result Weak OnceCell OnceLock",
    promise="Future",
    transparent="Box Arc Rc Pin Cow Mutex RwLock RefCell Cell MutexGuard RwLockReadGuard RwLockWriteGuard"
    " Ref RefMut ManuallyDrop LazyLock Lazy",
)
METHODS = (
    methods_of("", wrapped="Some Ok")
    | methods_of(
        "list",
        same="iter iter_mut into_iter drain filter rev cloned copied collect clone skip take skip_while"
        " take_while step_by peekable by_ref chain inspect as_slice as_mut_slice to_vec",
        option="get get_mut first last first_mut last_mut pop pop_front pop_back front back next next_back"
        " nth peek find min max min_by max_by min_by_key max_by_key",
        element="remove swap_remove",
        numbered="enumerate",
        mapped="map",
    )
    | methods_of(
        "map",
        option="get get_mut remove insert entry",
        values="values values_mut into_values",
        keys="keys into_keys",
        pairs="iter iter_mut into_iter drain",
    )
    | methods_of(
        "option",
        element="unwrap expect unwrap_or unwrap_or_else unwrap_or_default or_insert or_insert_with"
        " or_default get_or_insert_with get_or_init",
        same="as_ref as_mut as_deref as_deref_mut take replace clone cloned copied filter or or_else ok"
        " ok_or ok_or_else map_err context with_context upgrade",
        values="iter iter_mut into_iter",
        mapped="map",
    )
)
# They take a function that gives an option or a list. By the shape that they give.
FLATTENING = by_word(list="filter_map flat_map map_while", option="and_then find_map")
ADAPTORS = {name for shape, name in METHODS if shape == "list"} - {"clone"} | {*FLATTENING, "zip", "for_each"}
POINTER_METHODS = frozenset(
    [
        "clone",
        "to_owned",
        "lock",
        "read",
        "write",
        "borrow",
        "borrow_mut",
        "as_ref",
        "as_mut",
        "unwrap",
        "expect",
    ]
)
MAKERS = frozenset({"default", "from"})  # they give the type that they are called on

# A library's type has these itself, whatever a trait of the repository says.
OWN_METHODS = {name for _, name in METHODS} | {
    "new",
    "len",
    "is_empty",
    "push",
    "contains",
    "as_bytes",
    "as_str",
}
