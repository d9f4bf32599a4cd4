package form

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Ending is what a file's name says about its content.
type Ending struct {
	// Known is whether the name gives a Format.
	Known    bool
	Format   Format
	Lines    bool // JSON Lines
	TFRecord bool
	// Shard is whether the name ends like "-00001-of-00002", as a part of a set of records.
	Shard       bool
	Compression Compression
	Encoding    Encoding
	// Wrapped is whether the compression comes last, after any encoding.
	Wrapped bool
	// Foreign is an ending that promises some other format, such as ".csv".
	Foreign string
	// Archive is an ending that promises a compression which dynpb lacks, such as ".xz".
	Archive string
}

var (
	compressionEndings = map[string]Compression{
		".gz": Gzip, ".gzip": Gzip, ".zz": Zlib, ".zlib": Zlib, ".zst": Zstd, ".zstd": Zstd, ".snappy": Snappy, ".sz": SnappyStream,
	}
	encodingEndings = map[string]Encoding{".b64": Base64, ".base64": Base64, ".hex": Hex}

	shardEnding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[-_.]\d+-of-\d+$`) })
	// tfRecordName allows for a part's number, and for TensorBoard's time and host.
	tfRecordName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.tfrecords?[-_.]\d+$|(^|\.)tfevents(\.\d|$)`) })
)

// EndingOf reads a name such as "spans.jsonl.gz".
func EndingOf(name string) Ending {
	e := Ending{Known: true}
	name = cutLayers(strings.ToLower(filepath.Base(name)), &e)
	ending := filepath.Ext(name)
	for _, format := range Formats {
		if slices.ContainsFunc(formats[format].endings, func(known string) bool { return strings.HasSuffix(name, known) }) {
			e.Format, e.Lines = format, ending == ".jsonl" || ending == ".ndjson"
			return e
		}
	}
	switch ending {
	case ".tfrecord", ".tfrecords", ".tfrec":
		e.TFRecord = true
	case ".csv", ".tsv", ".xml", ".txt", ".toml", ".html", ".md", ".proto",
		".parquet", ".avro", ".arrow", ".feather", ".orc", ".npy", ".npz", ".h5", ".pkl", ".sqlite", ".xlsx", ".riegeli", ".msgpack", ".cbor":
		e.Known, e.Foreign = false, ending
	case ".bz2", ".xz", ".lz4", ".br", ".zip", ".7z", ".tar", ".tgz":
		e.Known, e.Archive = false, ending
	default:
		e.TFRecord = (strings.Contains(name, ".tfrecord") || strings.Contains(name, "tfevents")) && tfRecordName().MatchString(name)
		e.Known = e.TFRecord || e.Encoding != ""
	}
	return e
}

// IsTable reports whether the name promises CSV or TSV.
func (e Ending) IsTable() bool { return e.Foreign == ".csv" || e.Foreign == ".tsv" }

// cutLayers notes in e the endings that lie outside the format's, and returns the name without them.
func cutLayers(name string, e *Ending) string {
	for {
		ending := filepath.Ext(name)
		switch {
		case !e.Shard && strings.Contains(name, "-of-") && shardEnding().MatchString(name):
			e.Shard, ending = true, shardEnding().FindString(name)
		case e.Compression == "" && compressionEndings[ending] != "":
			e.Compression, e.Wrapped = compressionEndings[ending], e.Encoding == ""
		case e.Encoding == "" && encodingEndings[ending] != "":
			e.Encoding = encodingEndings[ending]
		default:
			return name
		}
		name = strings.TrimSuffix(name, ending)
	}
}

// IsEmptyTFRecord reports whether an empty file of this name is a TFRecord with no records, and not an empty message.
func (e Ending) IsEmptyTFRecord() bool { return e.TFRecord || e.Shard && !e.Known }
