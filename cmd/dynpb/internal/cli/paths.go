package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
)

// pathsHelp is laid out by hand, for a terminal of 80 columns.
const pathsHelp = `A path names places in a message. It is checked against the schema first.

  graph.node  opsetImport  7.1   a field, by name, JSON name or number
  .                              the whole message
  trip.(nyct_trip_descriptor)    an extension
  node[0]  node[-1]  f["age"]    an element, or a map's value for a key
  node[*]  node[10:20]           all the elements or values, or a slice
  node[op_type == "Conv"]        those that pass a filter
  ..email                        every field or key of that name, at any depth
  ..*[@ == "conv1"]              every value that passes, in any field
  ..option(acme.pii)             every field whose options pass a filter
  detail.as(Error)               the message inside an Any or bytes
  raw_data.as(float32)           bytes as little-endian numbers, or as(string)
  id.as(base64)                  bytes as the text that JSON has for them
  9.as(string)  9[*].as(sint64)  a field that no schema declares

With no schema every step is a number, as show prints it, and as() is optional.

A filter goes in brackets, or after --where for whole records.

  n > 1  name != "x"  kind == FLOAT   compare with == != < <= > >=
  name =~ "^conv"                     an RE2 regular expression
  a && (b || !c)                      a bool stands by itself
  has(doc)  len(input) > 2            whether a field is set; its length
  which(payload) == started           the member of a oneof that is set
  input[*] == "x"                     any of them
  @  @index  @key  @.7                the element, its place, and its field 7
  at > "2024-05-06T07:08:09Z"         a Timestamp, or a Duration such as "1.5s"

An unset field with presence has no value: it is no match, and only != holds for
it. Put a path in single quotes, so that the shell leaves it alone.

A --column of get is a path from the match, with or without NAME= before it.

  ^.name  ^^.name  $.step         from the message above, or from the record
  len(p)  has(p)  which(p)  !p    as in a filter
  @index  @key                    the place of the element that was matched
  *=feature[*]                    a column for each key of a map
`

// newPathsHelp is a topic of help, and no command.
func newPathsHelp(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{Use: "paths", Short: "Paths, filters and columns"}
	cmd.SetHelpFunc(func(*cobra.Command, []string) { fmt.Fprint(con.Text(), pathsHelp) })
	return cmd
}
