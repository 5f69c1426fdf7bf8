package ledger

import (
	"encoding/binary"

	"copyinto/planner/value"
)

func appendNumbers(b []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		b = binary.AppendVarint(b, n)
	}
	return b
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendVarint(b, int64(len(text))), text...)
}

func appendTexts(b []byte, texts []string) []byte {
	b = appendNumbers(b, int64(len(texts)))
	for _, text := range texts {
		b = appendText(b, text)
	}
	return b
}

// decoder reads what the append functions wrote. What it returns aliases its input.
// On damaged input it returns zeros and sets damaged, so callers check once at the end.
type decoder struct {
	rest    []byte
	damaged bool
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		d.rest, d.damaged = nil, true
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// count reads how many items follow, each at least a byte long.
func (d *decoder) count() int {
	n := d.number()
	if n < 0 || n > int64(len(d.rest)) {
		d.rest, d.damaged = nil, true
		return 0
	}
	return int(n)
}

func (d *decoder) bytes() []byte {
	n := d.count()
	b := d.rest[:n:n]
	d.rest = d.rest[n:]
	return b
}

func (d *decoder) text() string { return value.Alias(d.bytes()) }

func (d *decoder) texts() []string {
	var texts []string
	for range d.count() {
		texts = append(texts, d.text())
	}
	return texts
}
