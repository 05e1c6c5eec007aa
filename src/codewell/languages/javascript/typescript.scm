; include ecma

(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(enum_body [name: (_) @name @constant (enum_assignment name: (_) @name) @constant])
(internal_module name: (_) @name) @module

((function_signature name: (_) @name) @function (#set! clause))
((method_signature name: (_) @name) @method (#set! clause))
((abstract_method_signature name: (_) @name) @method (#set! clause))
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @method
(public_field_definition name: (_) @name) @field
(interface_body (property_signature name: (_) @name) @field)
(type_alias_declaration value: (object_type (property_signature name: (_) @name) @field))
(type_alias_declaration
  value: [(intersection_type (object_type (property_signature name: (_) @name) @field))
          (intersection_type (intersection_type (object_type (property_signature name: (_) @name) @field)))])
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @member
