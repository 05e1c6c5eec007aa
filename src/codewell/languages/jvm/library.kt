// An outline of the Java and Kotlin standard libraries: enough to carry a repository's types through them,
// and to tell overloads apart. It is read, never compiled, and packages are left out.
//
// A type that extends `Unlisted` has more members than are written here; one that extends `Listed` has not.
// Read-only and mutable collections are one type. `<element>` is what iterating gives.

class Any {
  fun toString(): String
  fun hashCode(): Int
  fun equals(other: Any): Boolean
  fun getClass(): Class<*>
}
class Unit

interface Serializable : Listed
interface Cloneable : Listed
interface Annotation : Unlisted
interface Comparable<T> : Listed {
  fun compareTo(other: T): Int
}
interface AutoCloseable : Listed {
  fun close()
}
interface Closeable : AutoCloseable
interface Flushable : Listed {
  fun flush()
}
class Enum<E> : Comparable<E>, Serializable {
  val name: String
  val ordinal: Int
  fun name(): String
  fun ordinal(): Int
}

// Numbers and text. Kotlin's `Int` is Java's `int`, and `BoxedInt` is `Integer`.

class Number : Serializable, Unlisted {
  fun toByte(): Byte
  fun toShort(): Short
  fun toChar(): Char
  fun toInt(): Int
  fun toLong(): Long
  fun toDouble(): Double
  fun toFloat(): Float
  fun intValue(): Int
  fun longValue(): Long
  fun doubleValue(): Double
  fun floatValue(): Float
}
class Byte : Number(), Comparable<Byte>
class Short : Number(), Comparable<Short>
interface Bits<T> {
  fun and(other: T): T
  fun or(other: T): T
  fun xor(other: T): T
  fun shl(count: Int): T
  fun shr(count: Int): T
  fun ushr(count: Int): T
  fun inv(): T
}
class Int : Number(), Comparable<Int>, Bits<Int>
class Long : Number(), Comparable<Long>, Bits<Long>
class Float : Number(), Comparable<Float>
class Double : Number(), Comparable<Double>
class Char : Comparable<Char>, Serializable, Unlisted {
  val code: Int
}
class Boolean : Comparable<Boolean>, Serializable, Unlisted
class BoxedByte : Number(), Comparable<BoxedByte>
class BoxedShort : Number(), Comparable<BoxedShort>
class BoxedInt : Number(), Comparable<BoxedInt> {
  companion object {
    val MIN_VALUE: Int
    val MAX_VALUE: Int
    fun valueOf(value: Any): BoxedInt
    fun parseInt(vararg text: Any): Int
  }
}
class BoxedLong : Number(), Comparable<BoxedLong> {
  companion object {
    val MIN_VALUE: Long
    val MAX_VALUE: Long
    fun valueOf(value: Any): BoxedLong
    fun parseLong(vararg text: Any): Long
  }
}
class BoxedFloat : Number(), Comparable<BoxedFloat> {
  companion object {
    val MIN_VALUE: Float
    val MAX_VALUE: Float
    val NaN: Float
    val POSITIVE_INFINITY: Float
    val NEGATIVE_INFINITY: Float
    fun valueOf(value: Any): BoxedFloat
  }
}
class BoxedDouble : Number(), Comparable<BoxedDouble> {
  companion object {
    val MIN_VALUE: Double
    val MAX_VALUE: Double
    val NaN: Double
    val POSITIVE_INFINITY: Double
    val NEGATIVE_INFINITY: Double
    fun valueOf(value: Any): BoxedDouble
    fun parseDouble(text: String): Double
  }
}
class BoxedChar : Comparable<BoxedChar>, Serializable, Unlisted
class BoxedBoolean : Comparable<BoxedBoolean>, Serializable, Unlisted {
  companion object {
    val TRUE: BoxedBoolean
    val FALSE: BoxedBoolean
    fun valueOf(value: Any): BoxedBoolean
    fun parseBoolean(text: String): Boolean
  }
}
class BigInteger : Number(), Comparable<BigInteger>
class BigDecimal : Number(), Comparable<BigDecimal>

interface CharSequence : Unlisted {
  val length: Int
  val `<element>`: Char
  fun length(): Int
  fun charAt(index: Int): Char
  fun get(index: Int): Char
  fun isEmpty(): Boolean
}
class String : CharSequence, Comparable<String>, Serializable {
  fun plus(other: Any): String
  fun toCharArray(): CharArray
  fun getBytes(vararg charset: Any): ByteArray
  fun substring(start: Int, end: Int = 0): String
  fun replace(old: Any, new: Any): String
  fun replaceAll(pattern: String, new: String): String
  fun trim(): String
  fun toLowerCase(vararg locale: Any): String
  fun toUpperCase(vararg locale: Any): String
  fun indexOf(vararg part: Any): Int
  fun startsWith(vararg part: Any): Boolean
  fun endsWith(vararg part: Any): Boolean
  companion object {
    fun valueOf(vararg value: Any): String
    fun format(vararg values: Any): String
    fun join(vararg values: Any): String
  }
}
interface Appendable : Unlisted
class StringBuilder : CharSequence, Appendable, Serializable {
  fun append(vararg value: Any): StringBuilder
}
class StringBuffer : CharSequence, Appendable, Serializable

// Reflection, errors and streams of bytes

interface Type : Unlisted
interface ParameterizedType : Type {
  fun getRawType(): Type
  fun getActualTypeArguments(): Array<Type>
}
interface GenericArrayType : Type
interface WildcardType : Type
class Class<T> : Type, Serializable {
  fun getName(): String
  fun getSimpleName(): String
  fun cast(value: Any): T
  companion object {
    fun forName(vararg name: Any): Class<*>
  }
}
interface KClass<T> : Unlisted {
  val java: Class<T>
  val javaObjectType: Class<T>
  val simpleName: String
  val qualifiedName: String
}
val <T> T.javaClass: Class<T>
val <T> Class<T>.kotlin: KClass<T>

class Throwable : Serializable, Unlisted {
  val message: String
  val cause: Throwable
}
class Error : Throwable()
class AssertionError : Error()
class Exception : Throwable()
class IOException : Exception()
class RuntimeException : Exception()
class IllegalArgumentException : RuntimeException()
class IllegalStateException : RuntimeException()
class UnsupportedOperationException : RuntimeException()

class Reader : Closeable, Unlisted
class StringReader : Reader()
class BufferedReader : Reader()
class InputStreamReader : Reader()
class Writer : Appendable, Closeable, Flushable
class StringWriter : Writer()
class PrintWriter : Writer()
class InputStream : Closeable, Unlisted
class ByteArrayInputStream : InputStream()
class OutputStream : Closeable, Flushable, Unlisted
class ByteArrayOutputStream : OutputStream()
class PrintStream : OutputStream(), Appendable
object System : Unlisted {
  val out: PrintStream
  val err: PrintStream
}

// Functions

fun interface Runnable : Listed {
  fun run()
}
fun interface Callable<V> : Listed {
  fun call(): V
}
fun interface Supplier<T> : Listed {
  fun get(): T
}
fun interface Consumer<T> : Unlisted {
  fun accept(value: T)
}
fun interface BiConsumer<T, U> : Unlisted {
  fun accept(first: T, second: U)
}
fun interface Predicate<T> : Unlisted {
  fun test(value: T): Boolean
}
fun interface BiPredicate<T, U> : Unlisted {
  fun test(first: T, second: U): Boolean
}
fun interface Function<T, R> : Unlisted {
  fun apply(value: T): R
}
fun interface BiFunction<T, U, R> : Unlisted {
  fun apply(first: T, second: U): R
}
fun interface Comparator<T> : Unlisted {
  fun compare(first: T, second: T): Int
}
interface UnaryOperator<T> : Function<T, T>
interface BinaryOperator<T> : BiFunction<T, T, T>

fun <T, R> T.let(block: (T) -> R): R
fun <T, R> T.run(block: T.() -> R): R
fun <T, R> T.use(block: (T) -> R): R
fun <T> T.apply(block: T.() -> Unit): T
fun <T> T.also(block: (T) -> Unit): T
fun <T> T.takeIf(predicate: (T) -> Boolean): T
fun <T> T.takeUnless(predicate: (T) -> Boolean): T
fun <A, B> A.to(other: B): Pair<A, B>
fun <R> run(block: () -> R): R
fun <T, R> with(receiver: T, block: T.() -> R): R
fun <R> synchronized(lock: Any, block: () -> R): R
fun <R> runCatching(block: () -> R): Result<R>
fun <T> lazy(mode: Any = 0, initializer: () -> T): Lazy<T>
fun <T> requireNotNull(value: T, lazyMessage: () -> Any = 0): T
fun <T> checkNotNull(value: T, lazyMessage: () -> Any = 0): T
fun require(value: Boolean, lazyMessage: () -> Any = 0)
fun check(value: Boolean, lazyMessage: () -> Any = 0)
fun repeat(times: Int, action: (Int) -> Unit)
fun error(message: Any): Nothing
fun <T> minOf(first: T, second: T): T
fun <T> maxOf(first: T, second: T): T
fun print(message: Any)
fun println(message: Any = 0)
fun buildString(capacity: Int = 0, action: StringBuilder.() -> Unit): String
fun <T> assertFailsWith(message: Any = 0, block: () -> Any): T
fun <T> assertIs(value: Any, message: String = 0): T
fun <T> assertNotNull(value: T, message: String = 0): T
object Objects : Unlisted {
  fun <T> requireNonNull(value: T, vararg message: Any): T
  fun <T> requireNonNullElse(value: T, other: T): T
}

// Holders of a value

class Pair<A, B>(val first: A, val second: B) : Serializable {
  val component1: A
  val component2: B
}
class Triple<A, B, C>(val first: A, val second: B, val third: C) : Serializable {
  val component1: A
  val component2: B
  val component3: C
}
class IndexedValue<T>(val index: Int, val value: T) {
  val component1: Int
  val component2: T
}
interface Lazy<T> : Unlisted {
  val value: T
  fun getValue(owner: Any, property: Any): T
}
fun interface ReadOnlyProperty<T, V> : Listed {
  fun getValue(owner: T, property: Any): V
}
interface ReadWriteProperty<T, V> : ReadOnlyProperty<T, V>
fun interface PropertyDelegateProvider<T, D> : Listed {
  fun provideDelegate(owner: T, property: Any): D
}
class Result<T> : Unlisted {
  fun getOrThrow(): T
  fun getOrNull(): T
  fun getOrDefault(default: T): T
  fun getOrElse(onFailure: (Throwable) -> T): T
  fun onSuccess(action: (T) -> Unit): Result<T>
  fun onFailure(action: (Throwable) -> Unit): Result<T>
  fun <R> map(transform: (T) -> R): Result<R>
}
class Optional<T> : Unlisted {
  fun get(): T
  fun orElse(other: T): T
  fun orElseGet(other: () -> T): T
  fun orElseThrow(vararg error: Any): T
  fun ifPresent(action: (T) -> Unit)
  fun ifPresentOrElse(action: (T) -> Unit, otherwise: Runnable)
  fun filter(predicate: (T) -> Boolean): Optional<T>
  fun stream(): Stream<T>
  fun <R> map(transform: (T) -> R): Optional<R>
  fun <R> flatMap(transform: (T) -> Optional<R>): Optional<R>
  companion object {
    fun <T> of(value: T): Optional<T>
    fun <T> ofNullable(value: T): Optional<T>
  }
}
interface Future<T> : Unlisted {
  fun get(vararg timeout: Any): T
}
class CompletableFuture<T> : Future<T> {
  fun join(): T
  fun thenAccept(action: (T) -> Unit): CompletableFuture<*>
  fun <R> thenApply(transform: (T) -> R): CompletableFuture<R>
  fun <R> thenCompose(transform: (T) -> CompletableFuture<R>): CompletableFuture<R>
}
class ThreadLocal<T> : Unlisted {
  fun get(): T
}
class AtomicReference<T>(value: T = 0) : Serializable, Unlisted {
  fun get(): T
  fun getAndSet(value: T): T
}
class WeakReference<T>(value: T) : Unlisted {
  fun get(): T
}

// Collections

interface Iterator<E> : Unlisted {
  val `<element>`: E
  fun next(): E
  fun hasNext(): Boolean
}
interface Iterable<E> : Unlisted {
  val `<element>`: E
  fun iterator(): Iterator<E>
  fun forEach(action: (E) -> Unit)
}
interface Collection<E> : Iterable<E> {
  val size: Int
  fun size(): Int
  fun isEmpty(): Boolean
  fun contains(element: Any): Boolean
  fun add(element: E): Boolean
  fun addAll(elements: Iterable<E>): Boolean
  fun removeIf(predicate: (E) -> Boolean): Boolean
  fun stream(): Stream<E>
  fun parallelStream(): Stream<E>
}
interface List<E> : Collection<E> {
  val component1: E
  val component2: E
  val component3: E
  fun get(index: Int): E
  fun getFirst(): E
  fun getLast(): E
  fun remove(index: Int): E
  fun removeAt(index: Int): E
  fun removeFirst(): E
  fun removeLast(): E
  fun subList(start: Int, end: Int): List<E>
  fun sort(order: Comparator<E>)
  companion object {
    fun <E> of(vararg elements: E): List<E>
    fun <E> copyOf(elements: Collection<E>): List<E>
  }
}
interface Set<E> : Collection<E> {
  companion object {
    fun <E> of(vararg elements: E): Set<E>
    fun <E> copyOf(elements: Collection<E>): Set<E>
  }
}
interface Queue<E> : Collection<E> {
  fun peek(): E
  fun poll(): E
  fun remove(): E
}
interface Deque<E> : Queue<E> {
  fun pop(): E
  fun getFirst(): E
  fun getLast(): E
  fun peekFirst(): E
  fun peekLast(): E
  fun removeFirst(): E
  fun removeLast(): E
}
class ArrayList<E>(elements: Collection<E> = 0) : List<E>, Cloneable, Serializable
class LinkedList<E>(elements: Collection<E> = 0) : List<E>, Deque<E>, Cloneable, Serializable
class CopyOnWriteArrayList<E> : List<E>, Cloneable, Serializable
class ArrayDeque<E> : Deque<E>, List<E>, Cloneable, Serializable
class HashSet<E>(elements: Collection<E> = 0) : Set<E>, Cloneable, Serializable
class LinkedHashSet<E>(elements: Collection<E> = 0) : HashSet<E>()
interface SortedSet<E> : Set<E>
class TreeSet<E> : SortedSet<E>, Cloneable, Serializable
class AbstractCollection<E> : Collection<E>
class AbstractList<E> : AbstractCollection<E>(), List<E>
class AbstractSet<E> : AbstractCollection<E>(), Set<E>
typealias MutableIterator<E> = Iterator<E>
typealias MutableIterable<E> = Iterable<E>
typealias MutableCollection<E> = Collection<E>
typealias MutableList<E> = List<E>
typealias MutableSet<E> = Set<E>

interface Map<K, V> : Unlisted {
  interface Entry<K, V> : Unlisted {
    val key: K
    val value: V
    val component1: K
    val component2: V
  }
  val `<element>`: Entry<K, V>
  val size: Int
  val keys: Set<K>
  val values: Collection<V>
  val entries: Set<Entry<K, V>>
  fun size(): Int
  fun keySet(): Set<K>
  fun values(): Collection<V>
  fun entrySet(): Set<Entry<K, V>>
  fun get(key: Any): V
  fun getValue(key: K): V
  fun getOrDefault(key: Any, default: V): V
  fun getOrElse(key: K, default: () -> V): V
  fun getOrPut(key: K, default: () -> V): V
  fun put(key: K, value: V): V
  fun remove(key: Any): V
  fun computeIfAbsent(key: K, make: (K) -> V): V
  fun forEach(action: (Entry<K, V>) -> Unit)
  fun forEach(action: (K, V) -> Unit)
}
class AbstractMap<K, V> : Map<K, V>
class HashMap<K, V> : AbstractMap<K, V>(), Cloneable, Serializable
class LinkedHashMap<K, V> : HashMap<K, V>()
interface SortedMap<K, V> : Map<K, V>
class TreeMap<K, V> : AbstractMap<K, V>(), SortedMap<K, V>, Cloneable, Serializable
interface ConcurrentMap<K, V> : Map<K, V>
class ConcurrentHashMap<K, V> : AbstractMap<K, V>(), ConcurrentMap<K, V>, Serializable
typealias MutableMap<K, V> = Map<K, V>

class Array<E>(size: Int, init: (Int) -> E) : Cloneable, Serializable, Unlisted {
  val `<element>`: E
  val length: Int
  val size: Int
  fun get(index: Int): E
  fun clone(): Array<E>
}
typealias ByteArray = Array<Byte>
typealias CharArray = Array<Char>
typealias IntArray = Array<Int>
typealias LongArray = Array<Long>

interface Stream<E> : AutoCloseable, Unlisted {
  fun filter(predicate: (E) -> Boolean): Stream<E>
  fun peek(action: (E) -> Unit): Stream<E>
  fun sorted(order: Comparator<E> = 0): Stream<E>
  fun distinct(): Stream<E>
  fun limit(count: Long): Stream<E>
  fun skip(count: Long): Stream<E>
  fun <R> map(transform: (E) -> R): Stream<R>
  fun <R> flatMap(transform: (E) -> Stream<R>): Stream<R>
  fun mapToInt(transform: (E) -> Any): IntStream
  fun mapToLong(transform: (E) -> Any): LongStream
  fun mapToDouble(transform: (E) -> Any): DoubleStream
  fun forEach(action: (E) -> Unit)
  fun anyMatch(predicate: (E) -> Boolean): Boolean
  fun allMatch(predicate: (E) -> Boolean): Boolean
  fun noneMatch(predicate: (E) -> Boolean): Boolean
  fun findFirst(): Optional<E>
  fun findAny(): Optional<E>
  fun min(order: Comparator<E>): Optional<E>
  fun max(order: Comparator<E>): Optional<E>
  fun toList(): List<E>
  companion object {
    fun <E> of(elements: Array<E>): Stream<E>
    fun <E> of(vararg elements: E): Stream<E>
  }
}
object Arrays : Unlisted {
  fun <E> asList(elements: Array<E>): List<E>
  fun <E> asList(vararg elements: E): List<E>
  fun <E> stream(elements: Array<E>): Stream<E>
  fun toString(elements: Any): String
}
object Collections : Unlisted {
  fun <E> emptyList(): List<E>
  fun <E> emptySet(): Set<E>
  fun <K, V> emptyMap(): Map<K, V>
  fun <E> singletonList(element: E): List<E>
  fun <E> singleton(element: E): Set<E>
  fun <K, V> singletonMap(key: K, value: V): Map<K, V>
  fun <E> unmodifiableList(elements: List<E>): List<E>
  fun <E> unmodifiableSet(elements: Set<E>): Set<E>
  fun <K, V> unmodifiableMap(entries: Map<K, V>): Map<K, V>
}

fun <E> arrayOf(vararg elements: E): Array<E>
fun byteArrayOf(vararg elements: Any): ByteArray
fun charArrayOf(vararg elements: Char): CharArray
fun intArrayOf(vararg elements: Int): IntArray
fun <E> listOf(vararg elements: E): List<E>
fun <E> listOfNotNull(vararg elements: E): List<E>
fun <E> mutableListOf(vararg elements: E): List<E>
fun <E> arrayListOf(vararg elements: E): ArrayList<E>
fun <E> emptyList(): List<E>
fun <E> buildList(capacity: Int = 0, action: List<E>.() -> Unit): List<E>
fun <E> setOf(vararg elements: E): Set<E>
fun <E> mutableSetOf(vararg elements: E): Set<E>
fun <E> hashSetOf(vararg elements: E): HashSet<E>
fun <E> linkedSetOf(vararg elements: E): LinkedHashSet<E>
fun <E> emptySet(): Set<E>
fun <E> buildSet(capacity: Int = 0, action: Set<E>.() -> Unit): Set<E>
fun <K, V> mapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> mutableMapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> hashMapOf(vararg pairs: Pair<K, V>): HashMap<K, V>
fun <K, V> linkedMapOf(vararg pairs: Pair<K, V>): LinkedHashMap<K, V>
fun <K, V> emptyMap(): Map<K, V>
fun <K, V> buildMap(capacity: Int = 0, action: Map<K, V>.() -> Unit): Map<K, V>
fun <E> sequenceOf(vararg elements: E): Sequence<E>
fun <E> generateSequence(seed: E, next: (E) -> E): Sequence<E>

interface Sequence<E> : Listed {
  val `<element>`: E
  fun iterator(): Iterator<E>
}
interface Flow<E> : Listed {
  val `<element>`: E
  fun collect(action: (E) -> Unit)
}
interface StateFlow<E> : Flow<E> {
  val value: E
}
interface MutableStateFlow<E>(value: E) : StateFlow<E>, Unlisted

// `Elements` stands for whatever has an `<element>`, and `Like` for another of the receiver's kind.

interface Elements<E>
interface Like<E>
fun <E> Elements<E>.forEach(action: (E) -> Unit)
fun <E> Elements<E>.forEachIndexed(action: (Int, E) -> Unit)
fun <E> Elements<E>.onEach(action: (E) -> Unit): Like<E>
fun <E> Elements<E>.filter(predicate: (E) -> Boolean): Like<E>
fun <E> Elements<E>.filterNot(predicate: (E) -> Boolean): Like<E>
fun <E> Elements<E>.filterNotNull(): Like<E>
fun <R> Elements<*>.filterIsInstance(): Like<R>
fun <E, R> Elements<E>.map(transform: (E) -> R): Like<R>
fun <E, R> Elements<E>.mapNotNull(transform: (E) -> R): Like<R>
fun <E, R> Elements<E>.mapIndexed(transform: (Int, E) -> R): Like<R>
fun <E, R> Elements<E>.flatMap(transform: (E) -> Iterable<R>): Like<R>
fun <E, R, C> Elements<E>.mapTo(destination: C, transform: (E) -> R): C
fun <E, C> Elements<E>.filterTo(destination: C, predicate: (E) -> Boolean): C
fun <E> Elements<Iterable<E>>.flatten(): Like<E>
fun <E> Elements<E>.take(count: Int): Like<E>
fun <E> Elements<E>.takeLast(count: Int): Like<E>
fun <E> Elements<E>.takeWhile(predicate: (E) -> Boolean): Like<E>
fun <E> Elements<E>.drop(count: Int): Like<E>
fun <E> Elements<E>.dropLast(count: Int): Like<E>
fun <E> Elements<E>.dropWhile(predicate: (E) -> Boolean): Like<E>
fun <E> Elements<E>.distinct(): Like<E>
fun <E> Elements<E>.distinctBy(selector: (E) -> Any): Like<E>
fun <E> Elements<E>.sorted(): Like<E>
fun <E> Elements<E>.sortedBy(selector: (E) -> Any): Like<E>
fun <E> Elements<E>.sortedByDescending(selector: (E) -> Any): Like<E>
fun <E> Elements<E>.sortedWith(order: Comparator<E>): Like<E>
fun <E> Elements<E>.reversed(): Like<E>
fun <E> Elements<E>.asReversed(): Like<E>
fun <E> Elements<E>.withIndex(): Like<IndexedValue<E>>
fun <E, O> Elements<E>.zip(other: Iterable<O>): Like<Pair<E, O>>
fun <E> Elements<E>.partition(predicate: (E) -> Boolean): Pair<List<E>, List<E>>
fun <E> Elements<E>.first(predicate: (E) -> Boolean = 0): E
fun <E> Elements<E>.firstOrNull(predicate: (E) -> Boolean = 0): E
fun <E> Elements<E>.last(predicate: (E) -> Boolean = 0): E
fun <E> Elements<E>.lastOrNull(predicate: (E) -> Boolean = 0): E
fun <E> Elements<E>.single(predicate: (E) -> Boolean = 0): E
fun <E> Elements<E>.singleOrNull(predicate: (E) -> Boolean = 0): E
fun <E> Elements<E>.find(predicate: (E) -> Boolean): E
fun <E> Elements<E>.findLast(predicate: (E) -> Boolean): E
fun <E, R> Elements<E>.firstNotNullOfOrNull(transform: (E) -> R): R
fun <E> Elements<E>.getOrNull(index: Int): E
fun <E> Elements<E>.elementAt(index: Int): E
fun <E> Elements<E>.maxByOrNull(selector: (E) -> Any): E
fun <E> Elements<E>.minByOrNull(selector: (E) -> Any): E
fun <E, R> Elements<E>.maxOf(selector: (E) -> R): R
fun <E, R> Elements<E>.minOf(selector: (E) -> R): R
fun <E, R> Elements<E>.sumOf(selector: (E) -> R): R
fun <E, R> Elements<E>.fold(initial: R, operation: (R, E) -> R): R
fun <E> Elements<E>.reduce(operation: (E, E) -> E): E
fun <E> Elements<E>.any(predicate: (E) -> Boolean = 0): Boolean
fun <E> Elements<E>.all(predicate: (E) -> Boolean): Boolean
fun <E> Elements<E>.none(predicate: (E) -> Boolean = 0): Boolean
fun <E> Elements<E>.count(predicate: (E) -> Boolean = 0): Int
fun <E> Elements<E>.indexOfFirst(predicate: (E) -> Boolean): Int
fun <E> Elements<E>.indexOfLast(predicate: (E) -> Boolean): Int
fun <E> Elements<E>.removeAll(predicate: (E) -> Boolean): Boolean
fun <E> Elements<E>.isNotEmpty(): Boolean
fun <E, K> Elements<E>.groupBy(selector: (E) -> K): Map<K, List<E>>
fun <E, K> Elements<E>.associateBy(selector: (E) -> K): Map<K, E>
fun <E, V> Elements<E>.associateWith(selector: (E) -> V): Map<E, V>
fun <E, K, V> Elements<E>.associate(transform: (E) -> Pair<K, V>): Map<K, V>
fun <K, V> Elements<Pair<K, V>>.toMap(): Map<K, V>
fun <E> Elements<E>.toList(): List<E>
fun <E> Elements<E>.toMutableList(): List<E>
fun <E> Elements<E>.asList(): List<E>
fun <E> Elements<E>.asIterable(): Iterable<E>
fun <E> Elements<E>.toSet(): Set<E>
fun <E> Elements<E>.toMutableSet(): Set<E>
fun <E> Elements<E>.toSortedSet(): SortedSet<E>
fun <E> Elements<E>.toTypedArray(): Array<E>
fun <E> Elements<E>.asSequence(): Sequence<E>
fun <E> Elements<E>.joinToString(
  separator: CharSequence = 0,
  prefix: CharSequence = 0,
  postfix: CharSequence = 0,
  limit: Int = 0,
  truncated: CharSequence = 0,
  transform: (E) -> Any = 0,
): String
fun <C : Iterable<*>> C.plus(other: Any): C
fun <C : Iterable<*>> C.minus(other: Any): C
fun <C : Map<*, *>> C.plus(other: Any): C
fun <C : Sequence<*>> C.plus(other: Any): C
fun <C : Elements<*>> C.orEmpty(): C
fun <C : Elements<*>> C.ifEmpty(default: () -> Any): C
fun <K, V> Map<K, V>.filter(predicate: (Map.Entry<K, V>) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.filterKeys(predicate: (K) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.filterValues(predicate: (V) -> Boolean): Map<K, V>
fun <K, V, R> Map<K, V>.mapValues(transform: (Map.Entry<K, V>) -> R): Map<K, R>
fun <K, V, R> Map<K, V>.mapKeys(transform: (Map.Entry<K, V>) -> R): Map<R, V>
fun <K, V> Map<K, V>.toMap(): Map<K, V>
fun <K, V> Map<K, V>.toMutableMap(): Map<K, V>

fun CharSequence.split(vararg delimiters: Any, limit: Int = 0): List<String>
fun CharSequence.trim(predicate: (Char) -> Boolean = 0): String
fun CharSequence.trimStart(vararg characters: Any): String
fun CharSequence.trimEnd(vararg characters: Any): String
fun CharSequence.lines(): List<String>
fun CharSequence.repeat(times: Int): String
fun CharSequence.take(count: Int): String
fun CharSequence.drop(count: Int): String
fun CharSequence.dropLast(count: Int): String
fun CharSequence.removePrefix(prefix: CharSequence): String
fun CharSequence.removeSuffix(suffix: CharSequence): String
fun CharSequence.substringBefore(vararg delimiter: Any): String
fun CharSequence.substringAfter(vararg delimiter: Any): String
fun CharSequence.substringBeforeLast(vararg delimiter: Any): String
fun CharSequence.substringAfterLast(vararg delimiter: Any): String
fun CharSequence.replaceFirstChar(transform: (Char) -> Any): String
fun CharSequence.trimIndent(): String
fun CharSequence.trimMargin(prefix: String = 0): String
fun CharSequence.lowercase(vararg locale: Any): String
fun CharSequence.uppercase(vararg locale: Any): String
fun CharSequence.format(vararg values: Any): String
fun CharSequence.encodeToByteArray(): ByteArray
fun CharSequence.toInt(radix: Int = 0): Int
fun CharSequence.toLong(radix: Int = 0): Long
fun CharSequence.toByteArray(vararg charset: Any): ByteArray
