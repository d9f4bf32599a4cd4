import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.ExtensionRegistry;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.MessageOrBuilder;
import com.google.protobuf.TextFormat;
import com.google.protobuf.TypeRegistry;
import com.google.protobuf.UninitializedMessageException;
import com.google.protobuf.UnknownFieldSet;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Plays the scripts of package script on generated builders.
 *
 * <p>A script is a line "start TYPE HEX", a line for each operation, and a line "end". At the end
 * the judge prints a line for each operation: the answer, a tab, and the register that it was asked
 * to show. Where Message.Builder has no generic method, the generated one is called by its name.
 */
public final class Judge {
  private static final HexFormat HEX = HexFormat.of();
  private static final ExtensionRegistry EXTENSIONS = ExtensionRegistry.newInstance();
  private static final Map<String, Message> PROTOTYPES = new HashMap<>();
  private static final Map<String, Method> METHODS = new HashMap<>();
  private static TextFormat.Parser textParser;

  private final List<MessageOrBuilder> registers = new ArrayList<>();
  private Map<String, String> args;

  public static void main(String[] unused) throws Exception {
    proof.proto2.Schema.registerAllExtensions(EXTENSIONS);
    register(proof.proto2.Schema.class);
    register(proof.proto3.Schema.class);
    register(com.google.protobuf.Any.class);
    textParser = TextFormat.Parser.newBuilder()
        .setTypeRegistry(TypeRegistry.newBuilder().add(proof.proto3.Schema.Leaf.getDescriptor()).build())
        .build();

    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    StringBuilder out = new StringBuilder();
    Judge judge = null;
    for (String line; (line = in.readLine()) != null; ) {
      String[] words = line.split(" ", -1);
      if (words[0].equals("start")) {
        judge = new Judge();
        judge.registers.add(parse(PROTOTYPES.get(words[1]), HEX.parseHex(words[2])).toBuilder());
      } else if (words[0].equals("end")) {
        System.out.print(out);
        System.out.flush();
        out.setLength(0);
      } else {
        out.append(judge.answer(words)).append('\n');
      }
    }
  }

  private static void register(Class<?> type) throws Exception {
    if (Message.class.isAssignableFrom(type)) {
      Message prototype = (Message) type.getMethod("getDefaultInstance").invoke(null);
      PROTOTYPES.put(prototype.getDescriptorForType().getFullName(), prototype);
    }
    for (Class<?> inner : type.getDeclaredClasses()) {
      register(inner);
    }
  }

  private String answer(String[] words) {
    args = new HashMap<>();
    for (int i = 1; i < words.length; i++) {
      String[] pair = words[i].split("=", 2);
      args.put(pair[0], pair[1]);
    }
    try {
      String answer = play(words[0], register("on"));
      return answer + "\t" + (register("show") == null ? "" : dump(snapshot(register("show"))));
    } catch (Exception e) {
      return (e + " " + e.getCause()).replace('\n', ' ') + "\t";
    }
  }

  private MessageOrBuilder register(String arg) {
    int i = Integer.parseInt(args.get(arg));
    return i < 0 ? null : registers.get(i);
  }

  private List<String> list(String arg) {
    return args.get(arg).isEmpty() ? List.of() : List.of(args.get(arg).split(","));
  }

  /** A field, with the token of an index or key. */
  private record Step(FieldDescriptor field, String token) {
    static Step of(MessageOrBuilder m, String text) {
      String[] parts = text.split(":");
      Descriptor type = m.getDescriptorForType();
      int number = Integer.parseInt(parts[0]);
      FieldDescriptor field = type.findFieldByNumber(number);
      return new Step(
          field != null ? field : EXTENSIONS.findImmutableExtensionByNumber(type, number).descriptor, parts[1]);
    }

    int index() {
      return Integer.parseInt(token);
    }

    Object key() throws Exception {
      return value(entryField(field, 1), token);
    }

    Object read(MessageOrBuilder m) throws Exception {
      if (field.isMapField()) {
        return entries(m, field).get(dump(entryField(field, 1), key()));
      }
      if (field.isRepeated()) {
        return m.getRepeatedField(field, index());
      }
      // An unset extension would read as a DynamicMessage, which has no generated methods.
      return m.hasField(field) ? m.getField(field) : PROTOTYPES.get(field.getMessageType().getFullName());
    }

    Message.Builder open(Message.Builder b) {
      if (field.isRepeated()) {
        return b.getRepeatedFieldBuilder(field, index());
      }
      forgetIfDisplaced(b, field);
      return b.getFieldBuilder(field);
    }
  }

  private String play(String verb, MessageOrBuilder on) throws Exception {
    boolean writes = register("show") != null;
    Message from = register("from") == null ? null : snapshot(register("from"));
    for (String text : list("via")) {
      Step step = Step.of(on, text);
      on = writes ? step.open((Message.Builder) on) : (MessageOrBuilder) step.read(on);
    }
    Step at = args.get("field").isEmpty() ? null : Step.of(on, args.get("field"));
    byte[] data = HEX.parseHex(args.get("data"));
    if (!writes) {
      return read(verb, on, at, from, data);
    }
    List<Object> given = new ArrayList<>();
    for (String token : list("values")) {
      given.add(value(at.field.isMapField() ? entryField(at.field, 2) : at.field, token));
    }
    if (from != null) {
      given.add(from);
    }
    write(verb, (Message.Builder) on, at, given, data);
    if (at != null) {
      settle((Message.Builder) on, at.field);
    }
    return "";
  }

  private void write(String verb, Message.Builder b, Step at, List<Object> given, byte[] data) throws Exception {
    FieldDescriptor field = at == null ? null : at.field;
    Object value = given.isEmpty() ? null : given.get(0);
    switch (verb) {
      case "setField" -> dropUnknown(b.setField(field, field.isRepeated() ? elements(b, field, given) : value), field);
      case "setXBytes" -> {
        call(b, "set", field, "Bytes", ByteString.copyFromUtf8((String) value));
        dropUnknown(b, field);
      }
      case "clearField" -> dropUnknown(b.clearField(field), field);
      case "addRepeatedField" -> elements(b, field, given).forEach(element -> b.addRepeatedField(field, element));
      case "setRepeatedField" -> b.setRepeatedField(field, at.index(), value);
      case "addXAt", "removeX" -> {
        if (field.isMapField()) {
          call(b, "remove", field, "", at.key());
        } else if (field.getJavaType() != FieldDescriptor.JavaType.MESSAGE || field.isExtension()) {
          List<Object> all = copyList(b, field); // no method is generated for these
          if (value == null) {
            all.remove(at.index());
          } else {
            all.add(at.index(), value);
          }
          b.setField(field, all);
        } else if (value == null) {
          call(b, "remove", field, "", at.index());
        } else {
          call(b, "add", field, "", at.index(), value);
        }
      }
      case "putX" -> {
        if (!(value instanceof EnumValueDescriptor color)) {
          call(b, "put", field, "", at.key(), value);
        } else if (b instanceof proof.proto3.Schema.All.Builder) {
          call(b, "put", field, "Value", at.key(), color.getNumber());
        } else {
          call(b, "put", field, "", at.key(), proof.proto2.Schema.Color.valueOf(color));
        }
      }
      case "clearOneof" -> {
        b.clearOneof(field.getContainingOneof());
        field.getContainingOneof().getFields().forEach(member -> dropUnknown(b, member));
      }
      case "mergeFrom" -> b.mergeFrom((Message) value);
      case "mergeX" -> call(b, "merge", field, "", value);
      case "mergeFromBytes" -> forgetDisplaced(b).mergeFrom(data, EXTENSIONS);
      case "mergeDelimitedFrom" -> forgetDisplaced(b).mergeDelimitedFrom(new ByteArrayInputStream(data), EXTENSIONS);
      case "setUnknownFields" -> b.setUnknownFields(UnknownFieldSet.parseFrom(data));
      case "mergeUnknownFields" -> b.mergeUnknownFields(UnknownFieldSet.parseFrom(data));
      case "clear" -> b.clear();
      case "getFieldBuilder", "getRepeatedFieldBuilder" -> registers.add(at.open(b));
      case "addXBuilder" -> registers.add((Message.Builder) call(b, "add", field, "Builder"));
      case "addXBuilderAt" -> registers.add((Message.Builder) call(b, "add", field, "Builder", at.index()));
      default -> throw new IllegalArgumentException(verb);
    }
  }

  private String read(String verb, MessageOrBuilder m, Step at, Message from, byte[] data) throws Exception {
    FieldDescriptor field = at == null ? null : at.field;
    Message prototype = m.getDefaultInstanceForType();
    Object result;
    try {
      result = switch (verb) {
        case "newBuilderForType" -> prototype.newBuilderForType();
        case "newBuilderForField" -> ((Message.Builder) m).newBuilderForField(field);
        case "getDefaultInstance" -> prototype;
        case "clone" -> ((Message.Builder) m).clone();
        case "toBuilder" -> ((Message) m).toBuilder();
        case "build" -> ((Message.Builder) m).build();
        case "buildPartial" -> ((Message.Builder) m).buildPartial();
        case "parseFrom" -> prototype.getParserForType().parseFrom(data, EXTENSIONS);
        case "parsePartialFrom" -> parse(prototype, data);
        case "parseDelimitedFrom" ->
            prototype.getParserForType().parseDelimitedFrom(new ByteArrayInputStream(data), EXTENSIONS);
        case "getField" -> dumpField(m, field);
        case "getXBytes" -> dump(field, call(m, "get", field, "Bytes"));
        case "getRepeatedField" -> dump(field.isMapField() ? entryField(field, 2) : field, at.read(m));
        case "hasField" -> m.hasField(field);
        case "getRepeatedFieldCount" -> m.getRepeatedFieldCount(field);
        case "getAllFields" -> dump(m);
        case "getOneofFieldDescriptor" ->
            m.hasOneof(field.getContainingOneof()) ? m.getOneofFieldDescriptor(field.getContainingOneof()).getName() : "";
        case "getUnknownFields" -> "{" + dumpUnknown(m) + "}";
        case "findInitializationErrors" ->
            m.isInitialized() ? "" : m.findInitializationErrors().stream().sorted().collect(Collectors.joining(" "));
        case "equals" -> m.equals(from) && m.hashCode() == from.hashCode();
        case "getSerializedSize" -> ((Message) m).getSerializedSize();
        case "writeTo" -> dump(parse(prototype, data));
        case "toString" -> {
          Message.Builder b = prototype.newBuilderForType();
          textParser.merge(ByteString.copyFrom(data).toStringUtf8(), EXTENSIONS, b);
          yield dump(b);
        }
        default -> throw new IllegalArgumentException(verb);
      };
    } catch (UninitializedMessageException | InvalidProtocolBufferException e) {
      return "refused";
    }
    if (result instanceof MessageOrBuilder made) {
      registers.add(made);
      return "";
    }
    return result.toString();
  }

  /** The deliberate difference: dynpb takes a field's stale unknown copies away with the field. */
  private static void dropUnknown(Message.Builder b, FieldDescriptor field) {
    if (b.getUnknownFields().hasField(field.getNumber())) {
      b.setUnknownFields(b.getUnknownFields().toBuilder().clearField(field.getNumber()).build());
    }
  }

  /** Clears up three things that Java 3.21 leaves behind after a write to the field. */
  private static void settle(Message.Builder b, FieldDescriptor field) throws Exception {
    if (field.isMapField()) {
      call(b, "putAll", field, "", Map.of()); // the generic view would go on listing a replaced entry
    } else if (field.isExtension() && field.isRepeated() && b.getRepeatedFieldCount(field) == 0) {
      b.clearField(field); // an emptied list would count in equals and in the size
    } else if (field.getContainingOneof() != null) {
      b.setUnknownFields(b.getUnknownFields()); // the parent would not hear of a displaced member's return
    }
  }

  /**
   * Java 3.21 keeps the builder of a oneof member that another has displaced, and its old content
   * comes back when the member is next parsed or opened. Clearing the unset member prevents that.
   */
  private static void forgetIfDisplaced(Message.Builder b, FieldDescriptor field) {
    if (field.getContainingOneof() != null && !b.hasField(field)) {
      b.clearField(field);
    }
  }

  private static Message.Builder forgetDisplaced(Message.Builder b) {
    for (FieldDescriptor field : b.getDescriptorForType().getFields()) {
      if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE && !field.isRepeated()) {
        forgetIfDisplaced(b, field);
        if (b.hasField(field)) {
          forgetDisplaced(b.getFieldBuilder(field));
        }
      }
    }
    return b;
  }

  /** Calls the generated method whose name is prefix, the field's name and suffix. */
  private static Object call(Object on, String prefix, FieldDescriptor field, String suffix, Object... with)
      throws Exception {
    String json = field.getJsonName();
    String name = prefix + Character.toUpperCase(json.charAt(0)) + json.substring(1) + suffix;
    String key = on.getClass().getName() + name + with.length;
    if (!METHODS.containsKey(key)) {
      for (Method method : on.getClass().getMethods()) {
        Class<?>[] types = method.getParameterTypes();
        if (method.getName().equals(name) && types.length == with.length
            && (types.length == 0 || !Message.Builder.class.isAssignableFrom(types[types.length - 1]))) {
          METHODS.put(key, method);
        }
      }
    }
    return METHODS.get(key).invoke(on, with);
  }

  private static Message snapshot(MessageOrBuilder m) {
    return m instanceof Message.Builder b ? b.buildPartial() : (Message) m;
  }

  private static Message parse(Message prototype, byte[] data) throws InvalidProtocolBufferException {
    return prototype.getParserForType().parsePartialFrom(data, EXTENSIONS);
  }

  private static FieldDescriptor entryField(FieldDescriptor map, int number) {
    return map.getMessageType().findFieldByNumber(number);
  }

  /** Returns values as they go into a repeated field: for a map, as entries with the given keys. */
  private List<Object> elements(Message.Builder b, FieldDescriptor field, List<Object> values) throws Exception {
    if (!field.isMapField()) {
      return values;
    }
    List<Object> entries = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      entries.add(b.newBuilderForField(field)
          .setField(entryField(field, 1), value(entryField(field, 1), list("keys").get(i)))
          .setField(entryField(field, 2), values.get(i))
          .buildPartial());
    }
    return entries;
  }

  private static Object value(FieldDescriptor field, String token) throws Exception {
    byte[] bytes = token.startsWith("x") ? HEX.parseHex(token.substring(1)) : null;
    long bits = bytes == null ? Long.parseLong(token) : 0;
    return switch (field.getJavaType()) {
      case INT -> (Object) (int) bits;
      case LONG -> bits;
      case FLOAT -> Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      case BOOLEAN -> bits != 0;
      case STRING -> ByteString.copyFrom(bytes).toStringUtf8();
      case BYTE_STRING -> ByteString.copyFrom(bytes);
      case ENUM -> field.getEnumType().findValueByNumberCreatingIfUnknown((int) bits);
      case MESSAGE -> parse(PROTOTYPES.get(field.getMessageType().getFullName()), bytes);
    };
  }

  /** A builder's getField gives no list for an empty extension of messages, so this counts first. */
  private static List<Object> copyList(MessageOrBuilder m, FieldDescriptor field) {
    return m.getRepeatedFieldCount(field) == 0 ? new ArrayList<>() : new ArrayList<>((List<?>) m.getField(field));
  }

  /** Returns a map's values by their printed keys. */
  private static Map<String, Object> entries(MessageOrBuilder m, FieldDescriptor map) {
    Map<String, Object> entries = new TreeMap<>();
    for (Object element : (List<?>) m.getField(map)) {
      Message entry = (Message) element;
      entries.put(dump(entryField(map, 1), entry.getField(entryField(map, 1))), entry.getField(entryField(map, 2)));
    }
    return entries;
  }

  /** Prints m as model.Message.String does. */
  private static String dump(MessageOrBuilder m) {
    List<String> fields = new ArrayList<>();
    for (FieldDescriptor field : m.getAllFields().keySet()) {
      if (!field.isRepeated() || m.getRepeatedFieldCount(field) > 0) {
        fields.add(field.getNumber() + ":" + dumpField(m, field));
      }
    }
    return "{" + String.join(" ", fields) + dumpUnknown(m) + "}";
  }

  private static String dumpUnknown(MessageOrBuilder m) {
    byte[] unknown = m.getUnknownFields().toByteArray();
    return unknown.length == 0 ? "" : " ?" + HEX.formatHex(unknown);
  }

  private static String dumpField(MessageOrBuilder m, FieldDescriptor field) {
    if (!field.isRepeated()) {
      return dump(field, m.getField(field));
    }
    List<String> items = new ArrayList<>();
    if (field.isMapField()) {
      entries(m, field).forEach((key, value) -> items.add(key + "=" + dump(entryField(field, 2), value)));
      Collections.sort(items);
    } else {
      copyList(m, field).forEach(value -> items.add(dump(field, value)));
    }
    return "[" + String.join(" ", items) + "]";
  }

  private static String dump(FieldDescriptor field, Object value) {
    return switch (field.getType()) {
      case MESSAGE, GROUP -> dump((MessageOrBuilder) value);
      case STRING, BYTES -> "x" + HEX.formatHex(
          (value instanceof String text ? ByteString.copyFromUtf8(text) : (ByteString) value).toByteArray());
      case ENUM -> Integer.toString(((EnumValueDescriptor) value).getNumber());
      case BOOL -> (Boolean) value ? "1" : "0";
      case FLOAT -> ((Float) value).isNaN() ? "nan" : Integer.toUnsignedString(Float.floatToIntBits((Float) value));
      case DOUBLE -> ((Double) value).isNaN() ? "nan" : Long.toString(Double.doubleToLongBits((Double) value));
      case UINT32, FIXED32 -> Integer.toUnsignedString((Integer) value);
      default -> value.toString();
    };
  }
}
