[(line_comment) (block_comment)] @comment
[(lambda_literal) (anonymous_function) (anonymous_initializer) (getter) (setter)] @local
(source_file [(unary_expression) (call_expression)] @prefix (#match? @prefix "^!")) ; see repair.py

(class_declaration "interface" name: (_) @name) @interface
(class_declaration name: (_) @name (enum_class_body)) @enum
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @object
(type_alias type: (_) @name) @type

(function_declaration [(user_type) @owner (nullable_type (user_type) @owner)] . name: (_) @name) @function
(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @method

(property_declaration
  [(user_type) @owner (nullable_type (user_type) @owner)] . (variable_declaration . (identifier) @name)) @variable
(property_declaration (variable_declaration . (identifier) @name)) @variable
(class_parameter ["val" "var"] . (identifier) @name) @field
(enum_entry (identifier) @name) @constant
