package files

import (
	"context"
	"crypto/md5"
	"encoding/hex"
	"hash"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

// ExpectContentKey has later readers work out the content key as they go, which spares ContentKey a read of its own.
func (f *File) ExpectContentKey() { f.hashReads = f.object.etag == "" && f.contentKey == "" }

func keyOf(h *xxh3.Hasher) string {
	sum := h.Sum128().Bytes()
	return hex.EncodeToString(sum[:])
}

// ContentKey identifies the file's content: an object's ETag, or a hash of a local file.
func (f *File) ContentKey(ctx context.Context) (string, error) {
	if f.object.etag != "" {
		return strings.Trim(f.object.etag, `"`), nil
	}
	f.hashing.Lock()
	defer f.hashing.Unlock()
	if f.contentKey == "" {
		h := xxh3.New()
		if err := f.hash(ctx, h); err != nil {
			return "", err
		}
		f.contentKey = keyOf(h)
	}
	return f.contentKey, nil
}

// LearnContentKeys works out many files' content keys at once. A failure is left for ContentKey to meet again.
func LearnContentKeys(ctx context.Context, files []*File) {
	_ = inParallel(len(files), func(i int) error {
		_, err := files[i].ContentKey(ctx)
		return err
	})
}

// MD5 is the checksum that LIST shows: an object's ETag, or the MD5 of a local file.
func (f *File) MD5(ctx context.Context) (string, error) {
	if f.object.etag != "" {
		return f.ContentKey(ctx)
	}
	h := md5.New()
	err := f.hash(ctx, h)
	return hex.EncodeToString(h.Sum(nil)), err
}

const hashBufferSize = 128 << 10

var hashBuffers = sync.Pool{New: func() any { return new([hashBufferSize]byte) }}

func (f *File) hash(ctx context.Context, h hash.Hash) error {
	r, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	buffer := hashBuffers.Get().(*[hashBufferSize]byte)
	defer hashBuffers.Put(buffer)
	for ctx.Err() == nil {
		n, err := r.Read(buffer[:])
		h.Write(buffer[:n])
		if isEnd(err) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
