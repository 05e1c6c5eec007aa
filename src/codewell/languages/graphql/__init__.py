"""GraphQL's schemas and operations."""

from codewell.model.language import Language, Naming

GRAPHQL = Language(
    "graphql",
    extensions="graphql graphqls gql",
    version=1,
    grammar="tree_sitter_graphql",
    extra="graphql",
    naming=Naming(bare_names_are_members=False, variables_hide_functions=False),
)
