(comment) @comment
((unary_operator "@" operand: (call target: (identifier) @_attribute)) @comment
  (#any-of? @_attribute "doc" "moduledoc" "typedoc"))
((unary_operator "@" operand: (call target: (identifier) @_attribute)) @prefix
  (#any-of? @_attribute "spec" "impl" "deprecated" "tag"))

((call target: (identifier) @_keyword (arguments . (alias) @name)) @module
  (#eq? @_keyword "defmodule"))
((call target: (identifier) @_keyword (arguments . (alias) @name)) @interface
  (#eq? @_keyword "defprotocol"))
((call target: (identifier) @_keyword (arguments . (alias) @name)) @impl
  (#eq? @_keyword "defimpl"))

((call
  target: (identifier) @_keyword
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
  ])) @function
  (#any-of? @_keyword "def" "defp" "defdelegate" "defn" "defnp")
  (#set! clause))
((call
  target: (identifier) @_keyword
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
  ])) @macro
  (#any-of? @_keyword "defmacro" "defmacrop" "defguard" "defguardp")
  (#set! clause))
((call target: (identifier) @_keyword (arguments . (string) @name) (do_block)) @test
  (#any-of? @_keyword "test" "describe"))

((unary_operator "@"
  operand: (call
    target: (identifier) @_attribute
    (arguments (binary_operator left: [(identifier) @name (call target: (identifier) @name)])))) @type
  (#any-of? @_attribute "type" "typep" "opaque"))
((unary_operator "@"
  operand: (call
    target: (identifier) @_attribute
    (arguments (binary_operator left: (call target: (identifier) @name))))) @prototype
  (#any-of? @_attribute "callback" "macrocallback"))
((unary_operator "@" operand: (call target: (identifier) @name)) @constant
  (#not-match? @name "^(\\w*doc|spec|impl|deprecated|\\w*tag|typep?|opaque|\\w*callbacks?|behaviour|derive|dialyzer)$")
  (#not-match? @name "^(\\w*compile|enforce_keys|external_resource)$"))

((call target: (identifier) @_keyword (arguments . (alias) @import))
  (#any-of? @_keyword "alias" "import" "require" "use"))
(call target: (identifier) @call)
(call target: (dot left: (_) @receiver right: (identifier) @call))
(binary_operator operator: "|>" right: (identifier) @call)
