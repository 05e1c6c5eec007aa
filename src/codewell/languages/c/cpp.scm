(template_declaration "template" @prefix parameters: (_) @prefix)
(lambda_expression) @local

((function_definition
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (_) @owner . (_) @name .))) @test
  (#match? @_macro "^(TYPED_)?TEST(_[FP])?$"))
((function_definition declarator: (function_declarator declarator: (identifier) @name)) @ignore
  (#match? @name "^(TYPED_)?TEST(_[FP])?$"))

; A pure virtual method has no definition to yield to.
(field_declaration "virtual" declarator: (_) @declarator default_value: (_)) @function

; include c

(class_specifier name: (_) @name body: (_)) @class
(namespace_definition name: (_) @name) @module
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type
