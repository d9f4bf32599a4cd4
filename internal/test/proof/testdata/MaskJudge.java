import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.FieldMask;
import com.google.protobuf.util.FieldMaskUtil;
import java.util.Base64;
import java.util.Scanner;

/**
 * Reads a file's descriptor and then cases, a line each: a message, an update and a mask. Prints
 * what FieldMaskUtil makes of the message, and of an empty one.
 */
public class MaskJudge {
  public static void main(String[] args) throws Exception {
    Scanner in = new Scanner(System.in);
    Base64.Decoder decoder = Base64.getDecoder();
    FileDescriptor[] imports = {com.google.protobuf.AnyProto.getDescriptor()};
    Descriptor all = FileDescriptor.buildFrom(FileDescriptorProto.parseFrom(decoder.decode(in.nextLine())), imports).findMessageTypeByName("All");
    // AIP-161 replaces what a mask names, where FieldMaskUtil merges unless it is told.
    FieldMaskUtil.MergeOptions replace =
        new FieldMaskUtil.MergeOptions().setReplaceMessageFields(true).setReplaceRepeatedFields(true).setReplacePrimitiveFields(true);
    while (in.hasNextLine()) {
      String[] parts = in.nextLine().split(" ", -1);
      DynamicMessage source = DynamicMessage.newBuilder(all).mergeFrom(decoder.decode(parts[1])).buildPartial();
      FieldMask mask = FieldMaskUtil.fromString(parts[2]);
      for (String start : new String[] {parts[0], ""}) {
        DynamicMessage.Builder to = DynamicMessage.newBuilder(all).mergeFrom(decoder.decode(start));
        FieldMaskUtil.merge(mask, source, to, replace);
        System.out.println(Base64.getEncoder().encodeToString(to.buildPartial().toByteArray()));
      }
    }
  }
}
