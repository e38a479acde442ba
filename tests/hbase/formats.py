"""Every way to write a file, under hbulk's names and under HBase's."""

import itertools
from typing import NamedTuple

CODECS = ["none", "gz", "snappy", "lz4", "zstd", "zstd-framed"]
ENCODINGS = ["none", "prefix", "diff", "fast_diff", "row_index_v1"]
BLOOMS = ["none", "row", "rowcol", "rowprefix_fixed_length"]
PREFIX_KEY = "RowPrefixBloomFilter.prefix_length"
PREFIX = 3  # longer than some of the random rows


class Format(NamedTuple):
    codec: str = "snappy"
    encoding: str = "fast_diff"
    bloom: str = "row"
    block_size: int = 1024
    index_block_size: int = 1024

    @property
    def family(self):
        """A name for a family of this format, which makes a failure say what failed."""
        return f"{self.encoding}-{self.bloom}"

    @property
    def compression(self):
        return self.codec.removesuffix("-framed").upper()

    def for_table(self, **more):
        """As the settings of a family."""
        return {
            "COMPRESSION": self.compression,
            "DATA_BLOCK_ENCODING": self.encoding.upper(),
            "BLOOMFILTER": self.bloom.upper(),
            "BLOCKSIZE": self.block_size,
            PREFIX_KEY: PREFIX,
            **more,
        }

    def for_file(self, conf=None, **more):
        """As StoreFiles.Settings."""
        return {
            "compression": self.compression,
            "encoding": self.encoding.upper(),
            "bloom": self.bloom.upper(),
            "blockSize": self.block_size,
            "conf": {
                PREFIX_KEY: str(PREFIX),
                "hfile.index.block.max.size": str(self.index_block_size),
                **(conf or {}),
            },
            **more,
        }


def formats_with(codec):
    return [Format(codec, *rest) for rest in itertools.product(ENCODINGS, BLOOMS)]
