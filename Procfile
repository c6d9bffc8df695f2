worker: citewell serve
