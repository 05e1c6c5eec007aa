(comment) @comment

; Bats tests reach the parser as functions named `bats____`.
((function_definition name: (_) @name) @test (#match? @name "^bats__+$"))
(function_definition name: (_) @name) @function

(program (variable_assignment name: (variable_name) @name) @variable)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @variable)

((command name: (_) @_loader . argument: (_) @import) (#any-of? @_loader "source" "." "load"))
(command_name (word) @call)
