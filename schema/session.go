package schema

import (
	"io/fs"
	"sync"

	"github.com/bufbuild/protocompile/experimental/ir"

	"github.com/dynpb/dynpb/internal/load/locate"
	"github.com/dynpb/dynpb/internal/load/protofile"
)

// A session is the compiler's table of names, and descriptor.proto in terms of that table.
// Every file depends on descriptor.proto, which takes far longer to compile than a small
// schema does, so loads share a session.
type session struct {
	ir.Session
	prelude func() *ir.File // descriptor.proto
}

// maxSessionSize is how many bytes of schema a session serves. Its table never forgets a
// name, so later loads get a new session, and the old one is freed when its loads are done.
const maxSessionSize = 1 << 20

var shared struct {
	sync.Mutex
	session *session
	size    int
}

// sessionFor returns the session for a load of size bytes.
func sessionFor(size int) *session {
	shared.Lock()
	defer shared.Unlock()
	if shared.session == nil {
		shared.session, shared.size = newSession(), 0
	}
	s := shared.session
	shared.size += size
	if shared.size > maxSessionSize {
		shared.session = nil
	}
	return s
}

func newSession() *session {
	s := new(session)
	s.prelude = sync.OnceValue(func() *ir.File {
		text, err := fs.ReadFile(builtin{}, locate.DescriptorProto)
		if err != nil {
			panic(err) // it is embedded
		}
		return (&compiler{session: s}).lowerText(locate.DescriptorProto, withLimitsFeature(protofile.WithoutComments(string(text))), nil)
	})
	return s
}
