package parquetfile

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// runPadding is more than the numbers that justRuns may leave past those that are needed.
const runPadding = 8

// justRuns gives the runs that hold the first count numbers, of width bits each, as parquet-go needs them. Writers pad
// the last run with more numbers than there are, or, as Impala does, leave out the bytes of those that are not needed.
func justRuns(data []byte, width, count int) ([]byte, error) {
	if width == 0 {
		return binary.AppendUvarint(nil, uint64(count)<<1), nil
	}
	for at := 0; ; {
		header, headerSize := binary.Uvarint(data[at:])
		if headerSize <= 0 || header>>32 != 0 {
			return nil, errShort
		}
		body, isPacked := data[at+headerSize:], header&1 != 0
		length, size := int(header>>1), (width+7)/8
		if isPacked {
			length, size = 8*length, length*width
		}
		switch {
		case size <= len(body) && length < count:
			at, count = at+headerSize+size, count-length
		case size <= len(body) && length < count+runPadding:
			return data[:at+headerSize+size], nil
		case length < count:
			return nil, errShort
		default:
			return appendLastRun(slices.Clone(data[:at]), body, isPacked, width, count)
		}
	}
}

// appendLastRun appends a run of the first count numbers of a body.
func appendLastRun(runs, body []byte, isPacked bool, width, count int) ([]byte, error) {
	header, needed, padding := count<<1, (width+7)/8, 0
	if isPacked {
		groups := (count + 7) / 8
		header, needed = groups<<1|1, (count*width+7)/8
		padding = groups*width - needed
	}
	if len(body) < needed {
		return nil, errShort
	}
	return slices.Concat(binary.AppendUvarint(runs, uint64(header)), body[:needed], make([]byte, padding)), nil
}

// decodeLevels reads count levels of at most highest into room. There are none where that is 0.
func decodeLevels(room, data []byte, highest byte, count int) ([]byte, error) {
	if highest == 0 {
		return nil, nil
	}
	width := bits.Len8(highest)
	runs, err := justRuns(data, width, count)
	if err != nil {
		return nil, err
	}
	levels, err := (&rle.Encoding{BitWidth: width}).DecodeLevels(resized(room, count+runPadding), runs)
	if err != nil {
		return nil, err
	}
	return levels[:count], checkLevels(levels[:count], highest)
}

// cutLevels reads the levels at the start of a page of version 1, and returns the rest of it.
func cutLevels(room, data []byte, e format.Encoding, highest byte, count int) (levels, rest []byte, err error) {
	if highest == 0 {
		return nil, data, nil
	}
	if e == format.BitPacked {
		return cutPackedLevels(room[:0], data, highest, count)
	}
	runs, rest, err := cutPrefixed(data)
	if err != nil {
		return nil, nil, err
	}
	levels, err = decodeLevels(room, runs, highest, count)
	return levels, rest, err
}

// cutPackedLevels reads the oldest encoding, which has no runs, and starts each byte at its high bit.
func cutPackedLevels(room, data []byte, highest byte, count int) (levels, rest []byte, err error) {
	width := bits.Len8(highest)
	size := (count*width + 7) / 8
	if size > len(data) {
		return nil, nil, errShort
	}
	levels = append(room, make([]byte, count)...)
	for bit := range count * width {
		levels[bit/width] = levels[bit/width]<<1 | data[bit/8]>>(7-bit%8)&1
	}
	return levels, data[size:], checkLevels(levels, highest)
}

func checkLevels(levels []byte, highest byte) error {
	if slices.Max(levels) > highest {
		return errors.New("a value is nested more deeply than the schema allows")
	}
	return nil
}

const lengthSize = 4

// cutPrefixed parts the bytes that follow their own length from the rest.
func cutPrefixed(data []byte) (content, rest []byte, err error) {
	if len(data) < lengthSize {
		return nil, nil, errShort
	}
	size, body := binary.LittleEndian.Uint32(data), data[lengthSize:]
	if uint64(size) > uint64(len(body)) {
		return nil, nil, errShort
	}
	return body[:size], body[size:], nil
}

// index makes a page's count values those of a dictionary.
func (p *page) index(dictionary *values, data []byte, width, count int) error {
	runs, err := justRuns(data, width, count)
	if err != nil {
		return err
	}
	p.ownIndexes, err = (&rle.Encoding{BitWidth: width}).DecodeInt32(resized(p.ownIndexes, count+runPadding), runs)
	if err != nil {
		return err
	}
	p.values, p.indexes = *dictionary, p.ownIndexes[:count]
	for _, i := range p.indexes {
		if uint32(i) >= uint32(dictionary.count) {
			return errors.New("a value is not in the dictionary")
		}
	}
	return nil
}
