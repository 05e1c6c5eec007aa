// Lists calls, infix calls and calls of a base's constructor, with the declarations that the Kotlin compiler's
// K1 front end binds them to. A construction means its class. Operators and property accesses are left out.
// The method calls of Java files are listed too, as the compiler's own model of Java binds them.

import com.intellij.openapi.util.Disposer;
import com.intellij.psi.*;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.File;
import java.nio.file.*;
import java.util.*;
import java.util.regex.Pattern;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.descriptors.impl.TypeAliasConstructorDescriptor;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.resolve.calls.model.*;
import org.jetbrains.kotlin.resolve.calls.util.*;
import org.jetbrains.kotlin.resolve.descriptorUtil.DescriptorUtilsKt;
import org.jetbrains.kotlin.resolve.multiplatform.ExpectedActualResolverKt;
import org.jetbrains.kotlin.resolve.sam.SamConstructorDescriptor;
import org.jetbrains.kotlin.types.*;

class KotlinCalls {
  static final Pattern OTHER_PLATFORM =
      Pattern.compile(
          "/src/(js|wasm|native|nonJvm|nonApple|apple|ios|macos|tvos|watchos|linux|mingw|unix|posix|browser|web)\\w*/");
  static Path root;
  static BindingContext context;

  public static void main(String[] arguments) throws Exception {
    root = Path.of(arguments[0]).toRealPath();
    var environment =
        KotlinCoreEnvironment.createForProduction(
            Disposer.newDisposable(), configuration(arguments), EnvironmentConfigFiles.JVM_CONFIG_FILES);
    var files = environment.getSourceFiles();
    context =
        TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
                environment.getProject(),
                files,
                new NoScopeRecordCliBindingTrace(environment.getProject()),
                environment.getConfiguration(),
                environment::createPackagePartProvider)
            .getBindingContext();
    for (var file : files) {
      PsiTreeUtil.findChildrenOfType(file, KtElement.class).forEach(KotlinCalls::visit);
    }
    var manager = PsiManager.getInstance(environment.getProject());
    for (var path : sources(".java")) {
      var file = manager.findFile(environment.findLocalFile(path));
      PsiTreeUtil.findChildrenOfType(file, PsiMethodCallExpression.class).forEach(KotlinCalls::visitJava);
    }
    System.exit(0);
  }

  static CompilerConfiguration configuration(String[] arguments) throws Exception {
    var configuration = new CompilerConfiguration();
    configuration.put(CommonConfigurationKeys.MODULE_NAME, "main");
    configuration.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
    configuration.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
    configuration.put(
        CommonConfigurationKeys.LANGUAGE_VERSION_SETTINGS,
        new LanguageVersionSettingsImpl(
            LanguageVersion.KOTLIN_1_9,
            ApiVersion.LATEST_STABLE,
            Map.of(AnalysisFlags.getSkipMetadataVersionCheck(), true),
            Map.of(LanguageFeature.MultiPlatformProjects, LanguageFeature.State.ENABLED)));
    for (var library : Arrays.asList(arguments).subList(1, arguments.length)) {
      JvmContentRootsKt.addJvmClasspathRoot(configuration, new File(library));
    }
    for (var path : sources(".kt")) {
      ContentRootsKt.addKotlinSourceRoot(configuration, path, path.contains("/src/common"), null);
    }
    for (var path : sources(".java")) {
      JvmContentRootsKt.addJavaSourceRoot(configuration, new File(path));
    }
    return configuration;
  }

  static List<String> sources(String extension) throws Exception {
    return Files.walk(root)
        .map(Path::toString)
        .filter(path -> path.endsWith(extension) && !path.endsWith("module-info.java"))
        .filter(path -> !OTHER_PLATFORM.matcher(path).find())
        .sorted()
        .toList();
  }

  static void visitJava(PsiMethodCallExpression call) {
    var name = call.getMethodExpression().getReferenceNameElement();
    if (name instanceof PsiKeyword) {
      return;
    }
    var resolved = call.resolveMethodGenerics();
    var source = resolved.isValidResult() ? resolved.getElement().getNavigationElement() : null;
    source = source instanceof KtPropertyAccessor accessor ? accessor.getProperty() : source;
    var targets = new LinkedHashSet<String>();
    var isMember = source instanceof KtCallableDeclaration || source instanceof PsiMethod && source.isPhysical();
    if (isMember && !(source instanceof PsiCompiledElement)) {
      targets.add(place(source, ((PsiNamedElement) source).getName()));
    }
    printSite(name, name.getText(), call.getMethodExpression().isQualified(), source != null, targets);
  }

  static void visit(KtElement node) {
    if (node instanceof KtCallExpression call && call.getCalleeExpression() instanceof KtSimpleNameExpression name) {
      var isMethod = call.getParent() instanceof KtQualifiedExpression chain && chain.getSelectorExpression() == call;
      print(call, name, name.getReferencedName(), isMethod);
    } else if (node instanceof KtBinaryExpression infix && infix.getOperationToken() == KtTokens.IDENTIFIER) {
      print(infix, infix.getOperationReference(), infix.getOperationReference().getReferencedName(), true);
    } else if (node instanceof KtConstructorDelegationCall call && !call.isImplicit()) {
      print(call, call, "<init>", false);
    } else if (node instanceof KtSuperTypeCallEntry call) {
      print(call, call, "<init>", false);
    }
  }

  static void print(KtElement call, PsiElement place, String name, boolean isMethod) {
    var resolved = CallUtilKt.getResolvedCall(call, context);
    var isKnown = resolved != null && !KotlinTypeKt.isError(typeOf(resolved)) && !isGuessed(resolved);
    var targets = new LinkedHashSet<String>();
    if (isKnown) {
      for (var meant : meanings(resolved, name)) {
        addDeclarations(meant, targets);
      }
    }
    printSite(place, name, isMethod, isKnown, targets);
  }

  static void printSite(PsiElement place, String name, boolean isMethod, boolean isKnown, Set<String> targets) {
    System.out.printf(
        "{\"path\": \"%s\", \"line\": %d, \"name\": \"%s\", \"is_method\": %b, \"targets\": [%s], "
            + "\"judged\": %b, \"counts\": %b}%n",
        pathOf(place), lineOf(place, place.getTextRange().getStartOffset()), name, isMethod,
        String.join(", ", targets), isKnown, !targets.isEmpty());
  }

  /** An unresolved call gets a stand-in that belongs to an error class. */
  static KotlinType typeOf(ResolvedCall<?> call) {
    var meant = call.getCandidateDescriptor();
    return meant.getContainingDeclaration() instanceof ClassDescriptor owner
        ? owner.getDefaultType()
        : DescriptorUtilsKt.getBuiltIns(meant).getAnyType();
  }

  /** When no candidate fits, or the receiver's type is missing, the compiler reports any that has the name. */
  static boolean isGuessed(ResolvedCall<?> call) {
    var receiver = call.getExtensionReceiver();
    return !call.getStatus().isSuccess() || receiver != null && KotlinTypeKt.isError(receiver.getType());
  }

  static List<DeclarationDescriptor> meanings(ResolvedCall<?> call, String name) {
    if (call instanceof VariableAsFunctionResolvedCall invoked) {
      var variable = invoked.getVariableCall().getCandidateDescriptor();
      return variable instanceof FakeCallableDescriptorForObject object
          ? List.of(object.getClassDescriptor(), invoked.getFunctionCall().getCandidateDescriptor())
          : List.of(variable);
    }
    var meant = call.getCandidateDescriptor();
    if (meant instanceof TypeAliasConstructorDescriptor alias) {
      return List.of(alias.getTypeAliasDescriptor(), alias.getUnderlyingConstructorDescriptor().getConstructedClass());
    } else if (meant instanceof SamConstructorDescriptor sam) {
      return List.of(sam.getBaseDescriptorForSynthetic());
    } else if (meant instanceof ImportedFromObjectCallableDescriptor<?> imported) {
      return List.of(imported.getCallableFromObject());
    }
    return List.of(meant instanceof ConstructorDescriptor made && !name.equals("<init>") ? made.getConstructedClass() : meant);
  }

  static void addDeclarations(DeclarationDescriptor meant, Set<String> targets) {
    if (meant instanceof CallableMemberDescriptor member && member.getKind() != CallableMemberDescriptor.Kind.DECLARATION) {
      member.getOverriddenDescriptors().forEach(base -> addDeclarations(base, targets));
      return;
    }
    var source = DescriptorToSourceUtils.descriptorToDeclaration(meant.getOriginal());
    var isLocal = source instanceof KtProperty property && property.isLocal() || source instanceof KtDestructuringDeclarationEntry;
    var isParameter = source instanceof KtParameter && !(meant instanceof PropertyDescriptor);
    var isPrimary = meant instanceof ConstructorDescriptor && !(source instanceof KtSecondaryConstructor || source instanceof PsiMethod);
    if (source instanceof PsiNamedElement named && !isLocal && !isParameter && !isPrimary && !(source instanceof PsiCompiledElement)) {
      var name = source instanceof KtSecondaryConstructor ? "constructor" : named.getName();
      targets.add(place(source, name));
    }
    // Both sides of `expect` and `actual` are one module here, so the compiler's answer is either.
    if (meant instanceof MemberDescriptor member && member.isActual()) {
      ExpectedActualResolverKt.findCompatibleExpectsForActual(member, module -> true)
          .forEach(expected -> addDeclarations(expected, targets));
    }
  }

  static String place(PsiElement source, String name) {
    return "[\"%s\", %d, \"%s\"]".formatted(pathOf(source), lineOf(source, source.getTextOffset()), name);
  }

  static Path pathOf(PsiElement node) {
    return root.relativize(Path.of(node.getContainingFile().getVirtualFile().getPath()));
  }

  static int lineOf(PsiElement node, int offset) {
    return node.getContainingFile().getViewProvider().getDocument().getLineNumber(offset) + 1;
  }
}
