(comment) @comment

(module name: (_) @name) @module
(class name: (_) @name) @class
(method name: (_) @name) @method
(singleton_method name: (_) @name) @method
(alias name: (_) @name) @method
((assignment
  left: (constant) @name
  right: (call receiver: (constant) @_maker method: (identifier) @_verb)) @class
  (#any-of? @_maker "Class" "Struct" "Data")
  (#any-of? @_verb "new" "define"))
(assignment left: [(constant) (scope_resolution)] @name) @constant
(operator_assignment left: (constant) @name) @constant
((call receiver: [(constant) (scope_resolution)] @name method: (identifier) @_verb) @impl
  (#any-of? @_verb "include" "prepend" "extend" "class_eval" "module_eval"))

((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @field
  (#any-of? @_macro "attr" "attr_reader" "attr_writer" "attr_accessor" "delegate"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . (_) (simple_symbol) @name)) @field
  (#eq? @_macro "def_delegators"))
((call !receiver method: (identifier) @_macro arguments: (argument_list (_) (simple_symbol) @name .)) @field
  (#eq? @_macro "def_delegator"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @field
  (#any-of? @_macro "belongs_to" "has_one" "has_many" "has_and_belongs_to_many"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @method
  (#any-of? @_macro "define_method" "alias_method"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name . (lambda))) @method
  (#eq? @_macro "scope"))
((call method: (identifier) @_runner arguments: (argument_list . (string) @name) block: (_)) @test
  (#any-of? @_runner "describe" "context" "it" "test" "specify"))
