"""Memory's pages, which `codewell.api.routes.memory` switches on."""
