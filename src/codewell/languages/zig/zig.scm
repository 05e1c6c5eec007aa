(comment) @comment
(block) @local

(function_declaration name: (_) @name) @function
(test_declaration [(string) (identifier)] @name) @test

((variable_declaration ["const" "var"] . (identifier) @name (builtin_function (builtin_identifier) @_call)) @ignore
  (#eq? @_call "@import"))
(variable_declaration
  ["const" "var"] . (identifier) @name
  [(struct_declaration) (union_declaration) (opaque_declaration)]) @struct
(variable_declaration ["const" "var"] . (identifier) @name [(enum_declaration) (error_set_declaration)]) @enum
(variable_declaration "const" . (identifier) @name) @constant
(variable_declaration "var" . (identifier) @name) @variable
(container_field name: (identifier) @name) @field

((builtin_function (builtin_identifier) @_loader (arguments (string) @import)) (#eq? @_loader "@import"))
(call_expression function: (identifier) @call)
(call_expression function: (field_expression object: (_) @receiver member: (_) @call))
