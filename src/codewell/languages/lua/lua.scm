(comment) @comment
(function_definition) @local

(function_declaration name: (method_index_expression) @name) @method
(function_declaration name: (_) @name) @function
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @name)
  (expression_list . value: (function_definition))) @function
(field name: (identifier) @name value: (function_definition)) @method

; `local lib = require("lib")` is an import.
((assignment_statement
  (variable_list . name: (_) @name)
  (expression_list . value: (function_call name: (identifier) @_call))) @ignore
  (#eq? @_call "require"))
(chunk (variable_declaration (assignment_statement (variable_list name: (identifier) @name)) @variable))
(chunk (assignment_statement (variable_list name: [(identifier) (dot_index_expression)] @name)) @variable)

((function_call name: (identifier) @_runner arguments: (arguments . (string) @name (function_definition))) @test
  (#any-of? @_runner "describe" "it"))

(block (variable_declaration (assignment_statement (variable_list name: (identifier) @binds))))
((function_call name: (identifier) @_loader arguments: (arguments (string) @import)) (#eq? @_loader "require"))
(function_call name: (identifier) @call)
(function_call name: (dot_index_expression table: (_) @receiver field: (_) @call))
(function_call name: (method_index_expression table: (_) @receiver method: (_) @call))
