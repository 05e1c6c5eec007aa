// Prints a checkout's call sites as Roslyn binds them. csharp_calls.py compiles and runs this.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = args[0];
var framework = args[1..].SelectMany(folder => Find(folder, "*.dll"))
    .Select(path => (MetadataReference)MetadataReference.CreateFromFile(path)).ToList();
var projects = Find(root, "*.csproj");
var compilations = new Dictionary<string, CSharpCompilation>();
var printed = new HashSet<string>();

foreach (var project in projects)
{
    var compilation = Compile(project);
    foreach (var tree in compilation.SyntaxTrees.Where(tree => tree.FilePath != "" && printed.Add(tree.FilePath)))
    {
        var model = compilation.GetSemanticModel(tree);
        foreach (var node in tree.GetRoot().DescendantNodes())
            Print(model, node);
    }
}

static string[] Find(string folder, string pattern) =>
    Directory.GetFiles(folder, pattern, SearchOption.AllDirectories).Order().ToArray();

// The elements of a project file, and of the nearest Directory.Build.props.
IEnumerable<XElement> Settings(string project, string name)
{
    var folder = Path.GetDirectoryName(project);
    while (folder != root && !File.Exists(Path.Join(folder, "Directory.Build.props")))
        folder = Path.GetDirectoryName(folder);
    return new[] { project, Path.Join(folder, "Directory.Build.props") }.Where(File.Exists)
        .SelectMany(path => XDocument.Load(path).Descendants()).Where(element => element.Name.LocalName == name);
}

IEnumerable<string> Dependencies(string project) =>
    Settings(project, "ProjectReference")
        .Select(reference => Path.GetFileName(((string)reference.Attribute("Include") ?? "").Replace('\\', '/')))
        .SelectMany(name => projects.Where(other => other != project && Path.GetFileName(other) == name))
        .SelectMany(other => Dependencies(other).Append(other)).Distinct();

CSharpCompilation Compile(string project)
{
    if (compilations.TryGetValue(project, out var known))
        return known;
    var symbols = Settings(project, "DefineConstants").SelectMany(element => element.Value.Split(';'))
        .Select(symbol => symbol.Trim()).Where(SyntaxFacts.IsValidIdentifier)
        .Concat(Enumerable.Range(5, 6).Select(version => $"NET{version}_0_OR_GREATER")).Concat(["NET", "NETCOREAPP"]);
    var options = new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: symbols);
    var trees = Find(Path.GetDirectoryName(project), "*.cs")
        .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options, path))
        .Select(WithoutFriends).Append(CSharpSyntaxTree.ParseText(Preamble(project), options));
    var references = framework.Concat(Dependencies(project).Select(other => Compile(other).ToMetadataReference()));
    var library = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true);
    return compilations[project] =
        CSharpCompilation.Create(Path.GetFileNameWithoutExtension(project), trees, references, library);
}

// Friends are often named with a signing key, which these assemblies lack. `Preamble` makes all of them friends.
static SyntaxTree WithoutFriends(SyntaxTree tree)
{
    var friends = tree.GetCompilationUnitRoot().AttributeLists.Where(list => $"{list}".Contains("InternalsVisibleTo"));
    var rest = tree.GetRoot().RemoveNodes(friends, SyntaxRemoveOptions.KeepExteriorTrivia | SyntaxRemoveOptions.KeepDirectives);
    return tree.WithRootAndOptions(rest, tree.Options);
}

// What the build would generate.
string Preamble(string project)
{
    var usings = Settings(project, "Using").Where(element => element.Attribute("Include") != null).Select(element =>
        ((string)element.Attribute("Static") is "true" or "True" ? "static " : "")
        + (element.Attribute("Alias") is { } alias ? $"{alias.Value} = " : "") + element.Attribute("Include").Value);
    if (Settings(project, "ImplicitUsings").Any(element => element.Value is "enable" or "true"))
        usings = usings.Concat(["System", "System.Collections.Generic", "System.IO", "System.Linq",
            "System.Net.Http", "System.Threading", "System.Threading.Tasks"]);
    var friends = projects.Select(Path.GetFileNameWithoutExtension)
        .Select(name => $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{name}\")]");
    return string.Join("\n", usings.Select(name => $"global using {name};").Concat(friends));
}

static SyntaxToken? LastName(SyntaxNode node) => node switch
{
    SimpleNameSyntax name => name.Identifier,
    QualifiedNameSyntax name => name.Right.Identifier,
    AliasQualifiedNameSyntax name => name.Name.Identifier,
    MemberAccessExpressionSyntax access => access.Name.Identifier,
    MemberBindingExpressionSyntax binding => binding.Name.Identifier,
    _ => null,
};

void Print(SemanticModel model, SyntaxNode node)
{
    (SyntaxToken? token, string name) = node switch
    {
        InvocationExpressionSyntax call => (LastName(call.Expression), null),
        ObjectCreationExpressionSyntax creation => (LastName(creation.Type), null),
        ImplicitObjectCreationExpressionSyntax creation => (creation.NewKeyword, null),
        AttributeSyntax attribute => (LastName(attribute.Name), null),
        ConstructorInitializerSyntax initializer => (initializer.ColonToken, "<init>"),
        PrimaryConstructorBaseTypeSyntax based => (based.ArgumentList.OpenParenToken, "<init>"),
        _ => ((SyntaxToken?)null, (string)null),
    };
    if (token is not { } at || at.Text == "nameof")
        return;
    var symbol = model.GetSymbolInfo(node).Symbol;
    if (node is InvocationExpressionSyntax invocation && symbol is IMethodSymbol { MethodKind: MethodKind.DelegateInvoke }
        && at.Text != "Invoke")
        symbol = model.GetSymbolInfo(invocation.Expression).Symbol;
    else if (node is BaseObjectCreationExpressionSyntax or AttributeSyntax)
        symbol = model.GetTypeInfo(node).Type is { TypeKind: not TypeKind.Error } type ? type : null;
    var method = symbol as IMethodSymbol;
    var declared = (method?.ReducedFrom ?? symbol)?.OriginalDefinition;
    var isSymbol = declared is { IsImplicitlyDeclared: false } and not (ILocalSymbol or IParameterSymbol or ITypeParameterSymbol);
    var implementation = (declared as IMethodSymbol)?.PartialImplementationPart?.Locations ?? [];
    var targets = (isSymbol ? declared.Locations : []).Concat(implementation).Where(location => location.IsInSource).Select(location => new object[]
    {
        Path.GetRelativePath(root, location.SourceTree.FilePath),
        location.GetLineSpan().StartLinePosition.Line + 1,
        method?.MethodKind == MethodKind.Constructor ? method.ContainingType.Name : declared.Name,
    }).ToList();
    Console.WriteLine(JsonSerializer.Serialize(new
    {
        path = Path.GetRelativePath(root, node.SyntaxTree.FilePath),
        line = at.GetLocation().GetLineSpan().StartLinePosition.Line + 1,
        name = name ?? at.ValueText,
        is_method = node is InvocationExpressionSyntax { Expression: not SimpleNameSyntax },
        targets,
        judged = symbol != null,
        counts = targets.Count > 0,
    }));
}
