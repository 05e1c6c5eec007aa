// Lists method calls, `new`, `this(…)` and `super(…)`, with the declarations that javac binds them to.
// A `new` means its class. Method references, and calls that the compiler adds, are left out.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.*;

class JavaCalls extends TreePathScanner<Void, Void> {
  static Path root;
  static Trees trees;

  public static void main(String[] arguments) throws Exception {
    root = Path.of(arguments[0]).toRealPath();
    var sources =
        Files.walk(root)
            .filter(path -> path.toString().endsWith(".java") && !path.endsWith("module-info.java"))
            .sorted()
            .toList();
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    var options = List.of("-proc:none", "--should-stop=ifError=FLOW", "-Xmaxerrs", "1000000");
    var units = files.getJavaFileObjectsFromPaths(sources);
    var task = (JavacTask) compiler.getTask(null, files, problem -> {}, options, null, units);
    trees = Trees.instance(task);
    var parsed = task.parse();
    task.analyze();
    parsed.forEach(unit -> new JavaCalls().scan(unit, null));
  }

  @Override
  public Void visitMethodInvocation(MethodInvocationTree call, Void nothing) {
    var callee = call.getMethodSelect();
    var name = callee instanceof MemberSelectTree member ? member.getIdentifier().toString() : callee.toString();
    var method = trees.getElement(new TreePath(getCurrentPath(), callee));
    var isKnown = method instanceof ExecutableElement && !isGuessed(method, call);
    var isConstructor = name.equals("this") || name.equals("super");
    print(callee, isConstructor ? "<init>" : name, callee instanceof MemberSelectTree, isKnown ? method : null);
    return super.visitMethodInvocation(call, nothing);
  }

  @Override
  public Void visitNewClass(NewClassTree creation, Void nothing) {
    Tree type = creation.getIdentifier();
    type = type instanceof ParameterizedTypeTree generic ? generic.getType() : type;
    var built = trees.getElement(new TreePath(getCurrentPath(), type));
    if (built != null) {
      print(type, built.getSimpleName().toString(), false, built.asType().getKind() == TypeKind.ERROR ? null : built);
    }
    return super.visitNewClass(creation, nothing);
  }

  /** Given an argument whose type is missing, javac takes any overload. */
  boolean isGuessed(Element method, MethodInvocationTree call) {
    var namesakes =
        method.getEnclosingElement().getEnclosedElements().stream()
            .filter(other -> other.getSimpleName().equals(method.getSimpleName()));
    return declaration(method) != null
        && namesakes.count() > 1
        && call.getArguments().stream()
            .map(argument -> trees.getTypeMirror(new TreePath(getCurrentPath(), argument)))
            .anyMatch(type -> type == null || type.getKind() == TypeKind.ERROR);
  }

  void print(Tree callee, String name, boolean isMethod, Element meant) {
    var unit = getCurrentPath().getCompilationUnit();
    var end = trees.getSourcePositions().getEndPosition(unit, callee);
    if (end < 0) {
      return;
    }
    var target = meant == null ? null : declaration(meant);
    System.out.printf(
        "{\"path\": \"%s\", \"line\": %d, \"name\": \"%s\", \"is_method\": %b, \"targets\": [%s], "
            + "\"judged\": %b, \"counts\": %b}%n",
        pathOf(unit), unit.getLineMap().getLineNumber(end - 1), name, isMethod,
        target == null ? "" : target, meant != null, target != null);
  }

  /** Its place as JSON, or null if the checkout's text does not declare it. */
  static String declaration(Element element) {
    var path = trees.getPath(element);
    if (path == null && element.getEnclosingElement() instanceof TypeElement type) {
      for (var field : type.getKind() == ElementKind.RECORD ? type.getEnclosedElements() : List.<Element>of()) {
        if (field.getKind() == ElementKind.FIELD && field.getSimpleName().equals(element.getSimpleName())) {
          path = trees.getPath(field);
        }
      }
    }
    if (path == null) {
      return null;
    }
    var unit = path.getCompilationUnit();
    var end = trees.getSourcePositions().getEndPosition(unit, path.getLeaf());
    if (end < 0) {
      return null;
    }
    var named = element.getKind() == ElementKind.CONSTRUCTOR ? element.getEnclosingElement() : element;
    var line = unit.getLineMap().getLineNumber(end - 1);
    return "[\"%s\", %d, \"%s\"]".formatted(pathOf(unit), line, named.getSimpleName());
  }

  static Path pathOf(CompilationUnitTree unit) {
    return root.relativize(Path.of(unit.getSourceFile().toUri()));
  }
}
