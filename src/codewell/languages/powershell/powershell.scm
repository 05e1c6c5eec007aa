(comment) @comment
[(script_block) (statement_block)] @local

((function_statement (function_name) @name) @function (#set! unqualified))
(class_statement . (simple_name) @name) @class
(enum_statement (simple_name) @name) @enum
(enum_member (simple_name) @name) @constant
(class_method_definition (simple_name) @name) @method
((class_property_definition (variable) @name) @field (#set! quotes "$"))
((assignment_expression (left_assignment_expression) @name) @variable
  (#match? @name "^\\$(\\w+:)?\\w+$")
  (#not-match? @name "^\\$(null|[eE]nv:.*)$")
  (#set! quotes "$")
  (#set! unqualified))

((command
  command_name: (command_name) @_runner
  command_elements: (command_elements . (command_argument_sep) . (_) @name)) @test
  (#any-of? @_runner "Describe" "Context" "It"))

(command (command_invokation_operator) command_name: (command_name_expr (command_name) @import))
(class_statement (simple_name) . (simple_name) @inherits)
(command command_name: (command_name) @call)
(invokation_expression . (type_literal (type_spec) @receiver) (member_name) @call)
(invokation_expression . (_) @receiver . (member_name) @call)
