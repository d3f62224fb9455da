using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.Json;

namespace Wend.Tests;

// Prints the assembly's structs, enums and imported functions, for comparison with the C header.
internal static class Interop
{
    private const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic;

    public static void Describe()
    {
        Type[] types = typeof(WendClient).Assembly.GetTypes();
        var imports = types.SelectMany(type => type.GetMethods(Any | BindingFlags.Static))
            .Where(method => method.Attributes.HasFlag(MethodAttributes.PinvokeImpl)).ToList();
        var structs = new HashSet<Type>();
        imports.ForEach(method => Signature(method).ForEach(type => AddStructs(type, structs)));
        Console.WriteLine(JsonSerializer.Serialize(new
        {
            functions = imports.ToDictionary(
                method => method.Name, method => Signature(method).Select(type => type.Name)),
            structs = structs.ToDictionary(type => type.Name, Layout),
            enums = types.Where(type => type.IsEnum).ToDictionary(type => type.Name, Values),
        }));
    }

    private static List<Type> Signature(MethodInfo method) =>
        [method.ReturnType, .. method.GetParameters().Select(parameter => parameter.ParameterType)];

    private static FieldInfo[] Fields(Type type) => type.GetFields(Any | BindingFlags.Instance);

    private static void AddStructs(Type type, HashSet<Type> structs)
    {
        type = type.GetElementType() ?? type;
        bool isStruct = type.IsValueType && !type.IsEnum && type.Assembly == typeof(Point).Assembly;
        if (isStruct && structs.Add(type))
        {
            Array.ForEach(Fields(type), field => AddStructs(field.FieldType, structs));
        }
    }

    private static object Layout(Type type) => new
    {
        size = Marshal.SizeOf(type),
        fields = Fields(type).Select(field => new object[]
        {
            // A property's field is named as in <X>k__BackingField.
            field.Name.TrimStart('<').Split('>')[0],
            field.FieldType.Name,
            (long)Marshal.OffsetOf(type, field.Name),
        }),
    };

    private static Dictionary<string, object?> Values(Type type) =>
        type.GetFields(Any | BindingFlags.Static)
            .ToDictionary(field => field.Name, field => field.GetRawConstantValue());
}
