package bench_test

import (
	"encoding/base64"
	"math/rand/v2"
	"testing"

	vector "github.com/segmentio/asm/base64"
)

// BenchmarkBase64 shows what the library gains by importing segmentio/asm.
func BenchmarkBase64(b *testing.B) {
	data := make([]byte, 48<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it cannot fail
	text := base64.StdEncoding.AppendEncode(nil, data)
	out := make([]byte, len(text))
	type codec interface {
		Encode(dst, src []byte)
		Decode(dst, src []byte) (int, error)
	}
	for name, codec := range map[string]codec{"standard": base64.StdEncoding, "segmentio": vector.StdEncoding} {
		b.Run("encode/"+name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				codec.Encode(out, data)
			}
		})
		b.Run("decode/"+name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := codec.Decode(out, text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
