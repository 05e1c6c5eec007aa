// Lists a module's call sites, with what go/types says each means. See calls.py for the format.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	root         string
	modules      = map[string]string{} // the folder of each: the repository's, and its libraries'
	positions    = token.NewFileSet()
	standard     = importer.ForCompiler(positions, "source", nil)
	checked      = map[string]*types.Package{}
)

// The module's own packages and the standard library are checked from source. Others stay unknown.
type moduleImporter struct{}

func (moduleImporter) Import(path string) (*types.Package, error) {
	for module, top := range modules {
		if folder, own := strings.CutPrefix(path+"/", module+"/"); own {
			if checked[path] == nil {
				found, _ := build.ImportDir(filepath.Join(top, folder), 0)
				checked[path], _, _ = check(path, found.Dir, found.GoFiles)
			}
			return checked[path], nil
		}
	}
	if strings.Contains(strings.Split(path, "/")[0], ".") {
		return nil, fmt.Errorf("%s is a dependency", path)
	}
	return standard.Import(path)
}

func check(path, folder string, names []string) (*types.Package, []*ast.File, *types.Info) {
	var files []*ast.File
	for _, name := range names {
		if file, _ := parser.ParseFile(positions, filepath.Join(folder, name), nil, 0); file != nil {
			files = append(files, file)
		}
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{}}
	checker := types.Config{Importer: moduleImporter{}, Error: func(error) {}}
	result, _ := checker.Check(path, positions, files, info)
	return result, files, info
}

func isInside(file string) bool {
	for _, top := range modules {
		if strings.HasPrefix(file, top+"/") {
			return true
		}
	}
	return false
}

func report(callee ast.Expr, isCall bool, info *types.Info) {
	var name *ast.Ident
	isMethod := false
	switch node := callee.(type) {
	case *ast.IndexExpr:
		report(node.X, isCall, info)
		return
	case *ast.Ident:
		name = node
	case *ast.SelectorExpr:
		name, isMethod = node.Sel, info.Selections[node] != nil
	default:
		return
	}
	object, targets, counts, isLocal := info.Uses[name], [][]any{}, false, false
	if object != nil && object.Pkg() != nil {
		place := positions.Position(object.Pos())
		if isInside(place.Filename) {
			path, _ := filepath.Rel(root, place.Filename)
			_, isType := object.(*types.TypeName)
			isLocal = !isType && object.Parent() != nil && object.Parent() != object.Pkg().Scope()
			targets, counts = append(targets, []any{path, place.Line, object.Name()}), isCall && !isType && !isLocal
		}
	}
	place := positions.Position(name.Pos())
	json.NewEncoder(os.Stdout).Encode(map[string]any{
		"path": strings.TrimPrefix(place.Filename, root+"/"), "line": place.Line, "name": name.Name,
		"is_method": isMethod, "judged": object != nil && !isLocal, "counts": counts, "targets": targets,
	})
}

func main() {
	root, _ = filepath.Abs(os.Args[1])
	for _, given := range os.Args[1:] {
		top, _ := filepath.Abs(given)
		manifest, _ := os.ReadFile(filepath.Join(top, "go.mod"))
		modules[string(regexp.MustCompile(`(?m)^module (\S+)`).FindSubmatch(manifest)[1])] = top
	}
	build.Default.CgoEnabled = false
	filepath.WalkDir(root, func(folder string, entry fs.DirEntry, _ error) error {
		found, err := build.ImportDir(folder, 0)
		if !entry.IsDir() || err != nil {
			return nil
		}
		for _, names := range [][]string{append(found.GoFiles, found.TestGoFiles...), found.XTestGoFiles} {
			_, files, info := check(found.Name, folder, names)
			for _, file := range files {
				ast.Inspect(file, func(node ast.Node) bool {
					switch node := node.(type) {
					case *ast.CallExpr:
						report(node.Fun, true, info)
					case *ast.CompositeLit:
						report(node.Type, false, info)
					}
					return true
				})
			}
		}
		return nil
	})
}
