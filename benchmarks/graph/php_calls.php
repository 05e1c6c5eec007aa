<?php
// php_calls.py runs this twice: as PHPUnit's bootstrap, to trace the tests, and then to list the call sites.

namespace CallBenchmark;

use PhpParser\Node;
use PhpParser\Node\Expr;
use ReflectionClass;

function autoload(string $root): void
{
    $manifest = json_decode(file_get_contents("$root/composer.json"), true);
    $rules = array_merge_recursive($manifest['autoload'] ?? [], $manifest['autoload-dev'] ?? []);
    spl_autoload_register(function (string $class) use ($root, $rules) {
        $paths = [];
        foreach ($rules['psr-4'] ?? [] as $prefix => $folders) {
            foreach (str_starts_with($class, $prefix) ? (array) $folders : [] as $folder) {
                $paths[] = "$root/$folder/" . strtr(substr($class, strlen($prefix)), '\\', '/') . '.php';
            }
        }
        $paths[] = stream_resolve_include_path(strtr($class, '\\', '/') . '.php') ?: '';
        if ($path = current(array_filter($paths, 'is_file'))) {
            require_once $path;
        }
    }, prepend: true);
    foreach (array_keys($manifest['require'] + ($manifest['require-dev'] ?? [])) as $package) {
        // A distribution keeps `league/config` in League/Config, and Symfony's packages one folder deeper.
        $folder = str_replace('-', '', ucwords($package, '/-'));
        $contracts = preg_replace('~/(\w+)Contracts~', '/Contracts/$1', $folder);
        foreach ([$folder, $contracts, str_replace('/', '/Component/', $folder)] as $candidate) {
            if ($path = stream_resolve_include_path("$candidate/autoload.php")) {
                require_once $path;
            }
        }
    }
    foreach ($rules['files'] ?? [] as $path) {
        require_once "$root/$path";
    }
}

function place(\Reflector $declared, string $name): array
{
    return [(string) $declared->getFileName(), $declared->getStartLine(), $name];
}

/** The classes, interfaces and traits that a class takes methods from or answers to. */
function supertypes(ReflectionClass $class): array
{
    $direct = array_values(array_filter([$class->getParentClass(), ...$class->getTraits()]));
    return array_merge([$class->name => $class], $class->getInterfaces(), ...array_map(supertypes(...), $direct));
}

/** By the name that a trace gives it, where a function is declared, with all that it overrides. */
function families(): array
{
    $families = [];
    foreach (get_defined_functions()['user'] as $name) {
        $function = new \ReflectionFunction($name);
        $families[$name][] = place($function, $function->getShortName());
    }
    foreach (get_declared_classes() as $name) {
        $class = new ReflectionClass($name);
        $supertypes = supertypes($class);
        $families['new ' . strtolower($name)][] = place($class, $class->getShortName());
        foreach ($class->getMethods() as $method) {
            $key = strtolower(traced_name($method->getDeclaringClass()) . "::$method->name");
            $replaces = !$method->isPrivate() && !$method->isConstructor();
            foreach ($replaces ? $supertypes : [$class] as $supertype) {
                if ($supertype->hasMethod($method->name)) {
                    $declared = $supertype->getMethod($method->name);
                    $found = place($declared, $declared->name);
                    $families[$key][implode(':', $found)] = $found;
                }
            }
        }
    }
    return $families;
}

function traced_name(ReflectionClass $class): string
{
    $lines = "{$class->getStartLine()}-{$class->getEndLine()}";
    return $class->isAnonymous() ? "{anonymous-class:{$class->getFileName()}:$lines}" : $class->name;
}

function trace(string $root): void
{
    autoload($root);
    $settings = ['trace_format' => 1, 'use_compression' => 0, 'max_nesting_level' => -1,
        'var_display_max_depth' => 0, 'var_display_max_children' => 0, 'var_display_max_data' => 0];
    foreach ($settings as $name => $value) {
        ini_set("xdebug.$name", $value);
    }
    ini_set('memory_limit', '-1');
    xdebug_set_filter(XDEBUG_FILTER_TRACING, XDEBUG_PATH_INCLUDE, ["$root/"]);
    xdebug_start_trace(getenv('TRACE'), XDEBUG_TRACE_COMPUTERIZED | XDEBUG_TRACE_NAKED_FILENAME | XDEBUG_TRACE_APPEND);
    register_shutdown_function(function () {
        xdebug_stop_trace();
        file_put_contents(getenv('FAMILIES'), json_encode(families(), JSON_INVALID_UTF8_SUBSTITUTE));
    });
}

/** Each call whose name is written out: its node, the node of its name, and the class that it builds. */
function written_calls(string $path): iterable
{
    $parser = (new \PhpParser\ParserFactory())->create(\PhpParser\ParserFactory::PREFER_PHP7);
    $traverser = new \PhpParser\NodeTraverser();
    $traverser->addVisitor(new \PhpParser\NodeVisitor\NameResolver(null, ['replaceNodes' => false]));
    $traverser->addVisitor(new \PhpParser\NodeVisitor\ParentConnectingVisitor());
    $statements = $traverser->traverse($parser->parse(file_get_contents($path)));
    foreach ((new \PhpParser\NodeFinder())->findInstanceOf($statements, Expr\CallLike::class) as $call) {
        $name = $call instanceof Expr\New_ ? $call->class : $call->name;
        if ($name instanceof Node\Name || $name instanceof Node\Identifier) {
            yield [$call, $name, $call instanceof Expr\New_ ? built_class($name) : null];
        }
    }
}

function built_class(Node\Name $name): string
{
    $node = $name;
    while ($name->isSpecialClassName() && $node && !$node instanceof Node\Stmt\ClassLike) {
        $node = $node->getAttribute('parent');
    }
    return (string) ($node === $name ? $name->getAttribute('resolvedName') : $node?->namespacedName ?? '');
}

/** The declarations that a written call reached, or null if it did not run. */
function reached(Node $call, string $name, ?string $built, array $functions, array $families): ?array
{
    $targets = null;
    foreach ($functions as $function) {
        $isFunction = !str_contains($function, '::');
        $isNamesake = preg_replace('~.*[:\\\\]~', '', $function) === strtolower($built === null ? $name : '__construct');
        if ($isNamesake && $isFunction === $call instanceof Expr\FuncCall) {
            $family = $families[$built === null ? $function : 'new ' . strtolower($built)] ?? [];
            $targets = [...$targets ?? [], ...array_values($family)];
        }
    }
    return $targets;
}

function list_sites(string $root, string $calls): void
{
    require_once 'PhpParser/autoload.php';
    $families = json_decode(file_get_contents(getenv('FAMILIES')), true);
    $traced = [];
    foreach (file($calls, FILE_IGNORE_NEW_LINES) as $record) {
        [$function, $path, $line] = explode("\t", $record);
        $traced[$path][$line][] = strtolower(str_replace('->', '::', $function));
    }
    ksort($traced);
    foreach ($traced as $path => $lines) {
        foreach (str_starts_with($path, "$root/") && is_file($path) ? written_calls($path) : [] as [$call, $node, $built]) {
            $name = $node instanceof Node\Name ? $node->getLast() : $node->name;
            $line = $node->getStartLine();
            // A construction is traced at its first line or its last, by PHP's version.
            $functions = $lines[$line] ?? [];
            $functions = $built === null ? $functions : [...$functions, ...$lines[$call->getEndLine()] ?? []];
            $targets = reached($call, $name, $built, $functions, $families);
            if ($targets === null) {
                continue;
            }
            $own = array_filter($targets, fn ($target) => str_starts_with($target[0], "$root/") && is_file($target[0]));
            $own = array_map(fn ($target) => [substr($target[0], strlen($root) + 1), $target[1], $target[2]], $own);
            echo json_encode([
                'path' => substr($path, strlen($root) + 1),
                'line' => $line,
                'name' => $name,
                'is_method' => !$call instanceof Expr\FuncCall && $built === null,
                'targets' => array_values(array_unique($own, SORT_REGULAR)),
                'judged' => true,
                'counts' => $own !== [],
            ]), "\n";
        }
    }
}

getenv('XDEBUG_MODE') === 'trace' ? trace(getenv('ROOT')) : list_sites(getenv('ROOT'), $argv[1]);
