; What JavaScript and TypeScript share.
(comment) @comment
(decorator) @prefix
[(arrow_function) (function_expression) (for_statement) (for_in_statement)] @local

(class_declaration name: (_) @name) @class
((function_declaration name: (_) @name) @function (#set! clause))
(generator_function_declaration name: (_) @name) @function
((method_definition name: (_) @name) @method (#set! clause))
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @method
(export_statement "default" @name value: [(arrow_function) (function_expression)]) @function
(export_statement "default" @name value: (class)) @class

; What a wrapper is given stands for what it returns: `memo(function Line() {})`, `withAuth(() => {})`.
(export_statement
  "default"
  value: (call_expression arguments: (arguments . (function_expression name: (_) @name)))) @function
(export_statement
  "default" @name
  value: (call_expression arguments: (arguments . [(arrow_function) (function_expression !name)]))) @function
(export_statement
  "default" @name
  value: (call_expression arguments: (arguments . [(identifier) (call_expression)]))) @variable
((variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: [(identifier) @_wrapper (member_expression property: (_) @_wrapper)]
    arguments: (arguments . [(arrow_function) (function_expression) (call_expression)]))) @function
  (#any-of? @_wrapper "memo" "forwardRef" "observer"))

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(variable_declarator name: (identifier) @name) @variable

((assignment_expression
  left: (member_expression property: (_) @_exports)
  right: [(function_expression name: (_) @name) (generator_function name: (_) @name)]) @function
  (#eq? @_exports "exports"))
((assignment_expression left: (member_expression property: (_) @_exports) right: (class name: (_) @name)) @class
  (#eq? @_exports "exports"))
((assignment_expression
  left: (member_expression property: (_) @name)
  right: [(arrow_function) (function_expression !name)]) @function
  (#eq? @name "exports"))
((assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @owner property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]) @function
  (#not-eq? @name "exports"))
(assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] property: (_) @name)
  right: [(identifier) (member_expression)]) @ignore
((assignment_expression left: (member_expression object: (_) @_exports property: (_) @name)) @variable
  (#any-of? @_exports "exports" "module.exports"))
(assignment_expression left: (member_expression object: (this) property: (_) @name)) @member

(expression_statement
  (call_expression
    function: [(identifier) @_runner (member_expression object: (identifier) @_runner)]
    arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)]))
  (#any-of? @_runner "describe" "it" "test" "suite")) @test
