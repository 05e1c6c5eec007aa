(template_declaration "template" @prefix parameters: (_) @prefix)
(lambda_expression) @local

((function_definition
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (_) @owner . (_) @name .))) @test
  (#match? @_macro "^(TYPED_)?TEST(_[FP])?$"))
((function_definition declarator: (function_declarator declarator: (identifier) @name)) @ignore
  (#match? @name "^(TYPED_)?TEST(_[FP])?$"))

; include c

(class_specifier name: (_) @name body: (_)) @class
(namespace_definition name: (_) @name) @module
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type

(call_expression function: (template_function name: (identifier) @call))
(call_expression
  function: (qualified_identifier
    scope: (_) @receiver
    name: [(identifier) @call (template_function name: (_) @call) (qualified_identifier name: (identifier) @call)]))
(new_expression type: [(type_identifier) @call (template_type name: (_) @call)])
(base_class_clause
  [(type_identifier) @inherits (template_type name: (_) @inherits) (qualified_identifier name: (type_identifier) @inherits)])
