[(line_comment) (block_comment) (groovydoc_comment)] @comment
[(block) (closure)] @local

(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(trait_declaration name: (_) @name) @trait
(enum_declaration name: (_) @name) @enum
(enum_constant name: (_) @name) @constant

(method_declaration name: (quoted_identifier) @name) @test
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @method
(field_declaration (variable_declarator name: (_) @name)) @field
(local_variable_declaration (variable_declarator name: (_) @name)) @variable

(import_declaration name: (_) @import)
[(superclass (type_identifier) @inherits) (super_interfaces (type_identifier) @inherits)]
(method_invocation function: (identifier) @call)
(method_invocation function: (field_access object: (_) @receiver field: (_) @call))
(command_chain receiver: (identifier) @call)
(object_creation_expression type: (type_identifier) @call)
