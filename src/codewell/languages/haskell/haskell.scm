[(comment) (haddock)] @comment

(data_type name: (_) @name) @type
(newtype name: (_) @name) @type
(type_synonym name: (_) @name) @type
(type_family name: (_) @name) @type
(class name: (_) @name) @interface
(instance patterns: (type_patterns . [(name) @name (parens (apply constructor: (name) @name))])) @impl

(data_constructor constructor: [(record name: (_) @name) (prefix name: (_) @name)]) @constant
(field name: (field_name) @name) @field

; A signature and its equations are one definition. Those under `where` and `let` are local.
([
  (declarations [
    (signature name: [(variable) @name (prefix_id (operator) @name)])
    (function name: [(variable) @name (prefix_id (operator) @name)])
    (function . (infix operator: [(operator) @name (infix_id (variable) @name)]))
    (bind name: [(variable) @name (prefix_id (operator) @name)])
  ] @function)
  (class_declarations [
    (signature name: [(variable) @name (prefix_id (operator) @name)])
    (function name: (variable) @name)
    (bind name: (variable) @name)
  ] @function)
  (instance_declarations [(function name: (variable) @name) (bind name: (variable) @name)] @function)
] (#set! clause))

(local_binds [(function name: (variable) @binds) (bind name: (variable) @binds)])
(patterns (variable) @binds)
(instance name: (name) @inherits)
(apply function: [(variable) @call (qualified module: (_) @receiver id: (variable) @call)])
((infix left_operand: (variable) @call operator: (operator) @_dollar) (#eq? @_dollar "$"))
(import module: (_) @import)
