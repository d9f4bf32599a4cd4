package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
)

func newCompile(con *console.Console) *cobra.Command {
	var (
		flags           load.Options
		out             output.Options
		discardComments bool
	)
	cmd := &cobra.Command{
		Use:        "compile",
		Short:      "Write the schema as one descriptor set",
		SuggestFor: []string{"build", "descriptor"},
		Example: examples(`
			# One file that loads at once, in dynpb, protoc or grpcurl
			dynpb compile -p tensorflow/ -o tensorflow.binpb

			# Keep a running server's schema
			dynpb compile --reflect api.example.com:443 -o api.binpb

			# Show every fault, and fail if there is one
			dynpb compile -p protos/ --strict >/dev/null`),
		Long: "The set holds every import. With -t, it holds only that type's file and its imports.\n-p takes it in any format, plain or gzipped.",
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			flags.Comments = !discardComments
			loaded, err := flags.Load(cmd.Context(), func(text string) { con.Warnf("%s", text) })
			if err != nil {
				return err
			}
			if input.IsAmong(out.Name, loaded.Inputs()) {
				return fmt.Errorf("%s is read as the schema, so it is not overwritten", out.Name)
			}
			set, err := descriptorSet(loaded, flags.Type)
			if err != nil {
				return err
			}
			for _, file := range set.File {
				if discardComments {
					file.SourceCodeInfo = nil
				}
			}
			return writeSet(con, &out, loaded, set)
		},
	}
	cmd.Flags().StringVarP(&out.Name, "output", "o", "", "write to this `FILE`, whose name may set the format and compression")
	addChoice(cmd, &out.Format, "to", form.Formats, "the output's format")
	cmd.Flags().BoolVar(&flags.Strict, "strict", false, "fail on any fault, instead of leaving out the files that have one")
	cmd.Flags().BoolVar(&discardComments, "discard-comments", false, "leave out comments and source positions")
	addSchemaFlags(cmd, &flags)
	return cmd
}

// descriptorSet returns all of the schema, or what one type needs. Other tools
// refuse a set that defines a name twice, so that is an error.
func descriptorSet(loaded *load.Schema, typeName string) (*descriptorpb.FileDescriptorSet, error) {
	files, set := loaded.Files(), loaded.Set.Descriptors()
	if typeName != "" {
		typ, err := loaded.Type(typeName)
		if err != nil {
			return nil, err
		}
		needed := map[string]bool{typ.Descriptor().ParentFile().Path(): true}
		for i, file := range slices.Backward(set.File) { // importers before their imports
			if !needed[file.GetName()] {
				set.File, files = slices.Delete(set.File, i, i+1), slices.Delete(files, i, i+1)
				continue
			}
			for _, name := range slices.Concat(file.Dependency, file.OptionDependency) {
				needed[name] = true
			}
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("%s is built in, and the schema does not import it", typ.Descriptor().FullName())
		}
	}
	var names protoregistry.Files
	for _, file := range files {
		if err := names.RegisterFile(file); err != nil {
			return nil, rivalError(&names, file, err)
		}
	}
	return set, nil
}

// rivalError names the two files behind a conflict, which the registry's error does not.
func rivalError(names *protoregistry.Files, file protoreflect.FileDescriptor, conflict error) error {
	for _, d := range load.Declarations(file) {
		if rival, err := names.FindDescriptorByName(d.FullName()); err == nil {
			return fmt.Errorf("%s is defined in both %s and %s, and a descriptor set can hold only one\n  Name just one of them with -p",
				d.FullName(), rival.ParentFile().Path(), file.Path())
		}
	}
	return conflict
}

// writeSet writes the set as a message of the schema itself, in which its custom
// options have their names.
func writeSet(con *console.Console, out *output.Options, loaded *load.Schema, set *descriptorpb.FileDescriptorSet) error {
	to, err := out.Form(form.Form{Format: dynamic.Binary})
	if err != nil {
		return err
	}
	typ, err := loaded.Resolver.TypeOf(set.ProtoReflect().Descriptor())
	if err != nil {
		return err
	}
	data, err := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(set)
	if err != nil {
		return err
	}
	message, err := typ.Decode(dynamic.Binary, data, dynamic.Lend(), dynamic.AllowPartial(), dynamic.MaxDepth(feed.DepthLimit))
	if err != nil {
		return err
	}
	messages, err := output.CreateMessages(con, out.Name, to, true)
	if err != nil {
		return err
	}
	defer messages.Discard()
	item := output.Item{Message: message}
	if !form.EndingOf(out.Name).Lines {
		item.Options = []dynamic.Option{dynamic.Pretty()}
	}
	if err := messages.Put(messages, item); err != nil {
		return err
	}
	return messages.Commit()
}
