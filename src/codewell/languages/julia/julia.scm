[(line_comment) (block_comment)] @comment
[(source_file (string_literal) @comment) (module_definition (string_literal) @comment)]
[(let_statement) (for_statement) (while_statement) (do_clause) (try_statement) (arrow_function_expression)] @local

(module_definition name: (_) @name) @module
(struct_definition (type_head [
  (identifier) @name
  (parametrized_type_expression . (identifier) @name)
  (binary_expression . [(identifier) @name (parametrized_type_expression . (identifier) @name)])
])) @struct
(abstract_definition (type_head [
  (identifier) @name
  (parametrized_type_expression . (identifier) @name)
  (binary_expression . [(identifier) @name (parametrized_type_expression . (identifier) @name)])
])) @interface
(struct_definition [(identifier) @name (typed_expression . (identifier) @name)] @field)
(struct_definition [(const_statement (_ . (identifier) @name)) (assignment . (typed_expression . (identifier) @name))] @field)

; The methods of one function that follow each other are one definition.
((function_definition (signature [
  (identifier) @name
  (call_expression . [(identifier) (field_expression)] @name)
  (typed_expression . (call_expression . [(identifier) (field_expression)] @name))
  (where_expression . (call_expression . [(identifier) (field_expression)] @name))
  (where_expression . (typed_expression . (call_expression . [(identifier) (field_expression)] @name)))
  (call_expression . (parametrized_type_expression . (identifier) @name))
  (where_expression . (call_expression . (parametrized_type_expression . (identifier) @name)))
])) @function (#set! clause))
((assignment . [
  (call_expression . [(identifier) (field_expression)] @name)
  (typed_expression . (call_expression . [(identifier) (field_expression)] @name))
  (where_expression . (call_expression . [(identifier) (field_expression)] @name))
]) @function (#set! clause))
(macro_definition (signature (call_expression . (identifier) @name))) @macro

((macrocall_expression (macro_identifier) @_macro (macro_argument_list . (string_literal) @name)) @test
  (#any-of? @_macro "@testset" "@testitem"))
((macrocall_expression (macro_identifier) @_macro (macro_argument_list . [(identifier) @name (typed_expression . (identifier) @name)])) @enum
  (#eq? @_macro "@enum"))
(const_statement (assignment . (identifier) @name)) @constant
(assignment . (identifier) @name) @variable

((call_expression . (identifier) @_loader (argument_list . (string_literal) @import)) (#eq? @_loader "include"))
(type_head (binary_expression (operator) . [(identifier) @inherits (parametrized_type_expression . (identifier) @inherits)]))
(call_expression . (identifier) @call)
(call_expression . (field_expression value: (_) @receiver . (identifier) @call))
(macro_identifier (identifier) @call)
