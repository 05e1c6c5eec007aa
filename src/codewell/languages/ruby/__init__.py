"""Ruby."""

from codewell.model.language import Conventions, Language, Naming

RUBY = Language(
    "ruby",
    extensions="rb rake gemspec ru",
    file_names="rakefile gemfile vagrantfile podfile",
    interpreters="ruby",
    grammar="tree_sitter_ruby",
    naming=Naming(constructors=("initialize",), imports_are_paths=True),
    conventions=Conventions(declaration_paths=(r"\.rbs$",)),
)
