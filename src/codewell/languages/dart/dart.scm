[(comment) (documentation_comment)] @comment
(annotation) @prefix
[(function_body) (function_expression)] @local

(class_definition name: (_) @name) @class
(mixin_declaration (identifier) @name) @trait
(enum_declaration name: (_) @name) @enum
(extension_declaration class: (type_identifier) @name) @impl
(extension_type_declaration name: (_) @name) @class
(type_alias . (type_identifier) @name . (_) .) @type
(type_alias (type_identifier) @name . [(formal_parameter_list) (type_parameters)]) @type
(enum_constant name: (_) @name) @constant

; A function's body stands beside its signature.
((method_signature [
  (function_signature name: (_) @name)
  (getter_signature name: (_) @name)
  (setter_signature name: (_) @name)
  (operator_signature . (_)? . (_) @name . (formal_parameter_list))
  (constructor_signature (identifier) @name . (formal_parameter_list))
  (factory_constructor_signature (identifier) @name . (formal_parameter_list))
]) @method . (function_body) @body (#set! clause))
((declaration [
  (function_signature name: (_) @name)
  (getter_signature name: (_) @name)
  (setter_signature name: (_) @name)
  (constructor_signature (identifier) @name . (formal_parameter_list))
  (constant_constructor_signature (identifier) @name . (formal_parameter_list))
  (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))
]) @method (#set! clause))
([(function_signature name: (_) @name) (getter_signature name: (_) @name) (setter_signature name: (_) @name)] @function
  . (function_body) @body
  (#set! clause))

(declaration (initialized_identifier_list (initialized_identifier . (identifier) @name))) @variable
(declaration (static_final_declaration_list (static_final_declaration . (identifier) @name))) @constant
(initialized_identifier . (identifier) @name) @variable
(static_final_declaration . (identifier) @name) @constant

((expression_statement
  . (identifier) @_runner
  . (selector (argument_part (arguments . (argument (string_literal) @name))))) @test
  (#any-of? @_runner "group" "test" "testWidgets"))

(initialized_variable_definition name: (_) @binds)
(configurable_uri (uri) @import)
(part_directive (uri) @import)
([(superclass (type_identifier) @inherits) (mixins (type_identifier) @inherits) (interfaces (type_identifier) @inherits)])
((identifier) @call . (selector (argument_part)))
((_) @receiver . (selector (unconditional_assignable_selector (identifier) @call)) . (selector (argument_part)))
((_) @receiver . (selector (conditional_assignable_selector (identifier) @call)) . (selector (argument_part)))
(new_expression (type_identifier) @call)
(const_object_expression (type_identifier) @call)
