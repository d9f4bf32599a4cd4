package record_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/dynpb/dynpb/dynamic/record"
)

func ExampleReader_Next() {
	// Two whole records, and one that is cut off.
	stream := strings.NewReader("\x02\x10\x0c" + "\x00" + "\x06\x0a\x04fi")

	records := record.NewReader(stream, record.Delimited)
	for {
		rec, err := records.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Printf("record %d: [% x]\n", rec.Number, rec.Data)
	}
	// Output:
	// record 1: [10 0c]
	// record 2: []
	// record 3, byte 4: the record needs 6 bytes, but 4 remain
}

// A Reader that is asked for one record takes no more from its source, like Java's parseDelimitedFrom.
func ExampleNewReader_oneRecord() {
	stream := strings.NewReader("\x02\x10\x0c" + "and other data")

	rec, err := record.NewReader(stream, record.Delimited).Next()
	rest, _ := io.ReadAll(stream)
	fmt.Printf("[% x] %v %q\n", rec.Data, err, rest)
	// Output: [10 0c] <nil> "and other data"
}

func ExampleReader_All() {
	var file bytes.Buffer
	w := record.NewWriter(&file, record.TFRecord)
	for _, data := range []string{"a", "b", "c"} {
		if err := w.Write(record.Record{Data: []byte(data)}); err != nil {
			log.Fatal(err)
		}
	}
	file.Bytes()[29] = 'x' // damage the second record
	file.WriteString("junk")

	for rec, err := range record.NewReader(&file, record.TFRecord).All() {
		fmt.Printf("%q %v\n", rec.Data, err)
	}
	// Output:
	// "a" <nil>
	// "" record 2, byte 17: the record's data fails its checksum
	// "c" <nil>
	// "" record 4, byte 51: the input ends inside the record's header
}

func ExampleWriter_Write() {
	var value bytes.Buffer
	err := record.NewWriter(&value, record.Confluent).
		Write(record.Record{SchemaID: 41, Indexes: []int{1, 0}, Data: []byte{0x10, 0x03}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x\n", value.Bytes())
	// Output: 00 00 00 00 29 04 02 00 10 03
}
