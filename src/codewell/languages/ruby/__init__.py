"""Ruby."""

from codewell.model.language import Conventions, Language, Naming, deferred

RUBY = Language(
    "ruby",
    extensions="rb rake gemspec ru jbuilder",
    file_names="rakefile gemfile vagrantfile podfile",
    interpreters="ruby",
    version=1,
    grammar="tree_sitter_ruby",
    extractor=deferred("codewell.languages.ruby.extractor:RubyExtractor"),
    rules=deferred("codewell.languages.ruby.rules:RubyRules"),
    review=deferred("codewell.languages.ruby.review:RubyReview"),
    routes=deferred("codewell.languages.ruby.routes:RubyRoutes"),
    naming=Naming(constructors=("initialize",)),
    embedded_in="erb",
    conventions=Conventions(declaration_paths=(r"\.rbs$",)),
)
