"""From a recording to the samples that features see: decoding, checks and trimming."""
