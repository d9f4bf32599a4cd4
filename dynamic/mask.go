package dynamic

import (
	"github.com/dynpb/dynpb/internal/mask"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// ApplyMask updates the fields that the paths of a FieldMask name, as AIP-134 and AIP-161
// have it. Each becomes what it is in source, which is anything that [Builder.MergeFrom]
// takes: a message, a list or a map is replaced whole, and what source lacks is cleared.
// No paths stand for the fields that are set in source, and "*" for the whole message.
//
// A mask is safe to take from a client, since it is never read as a [Path]. It has field
// names between dots, a map's key (labels.env, labels.`a b`), and * for each element or
// entry (items.*.count), under which both lists must have one length. Anything else is
// [ErrPath] or [ErrName], and more than 10,000 names in all are [ErrLimit].
//
// If source has a value that a named field cannot hold, such as a number that a closed enum lacks, that is
// [ErrUnknownField].
//
// google.api.field_behavior is obeyed as AIP-203 has it, at any depth outside an Any:
//
//   - An OUTPUT_ONLY field keeps its value, even if source lacks the message around it,
//     unless another member of its oneof is set.
//   - To change an IMMUTABLE or IDENTIFIER field is [ErrValue], unless its message was empty
//     and so is being created. If source lacks it, and the mask does not name it, it stays.
//   - In a list that is replaced, an element that has changed counts as a new one.
func (b *Builder) ApplyMask(source any, paths []string) *Builder {
	return b.write("ApplyMask", func(n *tree.Node) error {
		m, err := mask.Parse(n.Table(), paths)
		if err == nil && b.host != nil {
			err = b.host.Fill(m.Scope(n.Table()))
		}
		if err != nil {
			return err
		}
		old := n.Value()
		data, err := converter.Message(old.Table(), old.Depth, source)
		if err != nil {
			return err
		}
		edits, err := m.Plan(&old, new(tree.Root(old.Table(), data, old.Depth)))
		mask.Apply(n, edits)
		return err
	})
}

// Project returns the message with only the fields that the paths of a FieldMask name,
// as for a read mask of AIP-157. The paths are those of [Builder.ApplyMask]. No paths, or
// "*", stand for the whole message. The result may lack required fields. A value that a named
// field cannot hold is [ErrUnknownField].
func (m *Message) Project(paths []string) (*Message, error) {
	v, err := m.current()
	if err != nil {
		return nil, failed("Project", err)
	}
	named, err := mask.Parse(v.Table(), paths)
	if err != nil {
		return nil, failed("Project", err)
	}
	if named == nil || named.IsWhole() {
		return m, nil
	}
	var w wire.Buffer
	if err := named.Project(&w, &v); err != nil {
		return nil, failedIn(m, "Project", err)
	}
	return messageOf(tree.Root(v.Table(), w.Bytes(), v.Depth)), nil
}
