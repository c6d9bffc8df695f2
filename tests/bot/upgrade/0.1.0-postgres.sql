-- A dump of a database that Citewell 0.1.0 wrote. It stays as it is.
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.answers (
    id text NOT NULL,
    asked_at timestamp without time zone NOT NULL,
    refused boolean NOT NULL,
    cost_usd double precision NOT NULL,
    outcome json NOT NULL
);
CREATE TABLE public.changes (
    number bigint NOT NULL,
    token text NOT NULL,
    chunk_ids bytea NOT NULL
);
CREATE TABLE public.chunks (
    id bigint NOT NULL,
    document_id integer NOT NULL,
    digest bytea NOT NULL,
    title text NOT NULL,
    headings json NOT NULL,
    text text NOT NULL,
    lead text NOT NULL,
    location text,
    page integer,
    keywords bytea NOT NULL
);
CREATE TABLE public.documents (
    id integer NOT NULL,
    source text NOT NULL,
    path text NOT NULL,
    version text NOT NULL,
    url text,
    date date,
    title text,
    ref text NOT NULL,
    memo text NOT NULL,
    recipe text NOT NULL,
    fingerprint text,
    stated_date date,
    problem text,
    warning text
);
CREATE SEQUENCE public.documents_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.documents_id_seq OWNED BY public.documents.id;
CREATE TABLE public.requests (
    id integer NOT NULL,
    key text NOT NULL,
    kind text NOT NULL,
    user_id text NOT NULL,
    channel text NOT NULL,
    conversation text NOT NULL,
    thread_ts text,
    message_ts text,
    text text NOT NULL,
    response_url text,
    received_at double precision NOT NULL,
    turn_at double precision NOT NULL,
    due_at double precision,
    lease text,
    crashes integer NOT NULL,
    sent boolean NOT NULL,
    ephemeral boolean NOT NULL,
    channel_kind text,
    outcome_id text,
    reply_ts text
);
CREATE SEQUENCE public.requests_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.requests_id_seq OWNED BY public.requests.id;
CREATE TABLE public.sources (
    name text NOT NULL,
    run text,
    served_from text,
    started_at timestamp without time zone,
    succeeded_at timestamp without time zone,
    failures integer NOT NULL,
    error text,
    embedded_with text
);
CREATE TABLE public.speakers (
    outcome_id text NOT NULL,
    user_id text NOT NULL
);
CREATE TABLE public.sync_runs (
    id integer NOT NULL,
    source text NOT NULL,
    finished_at timestamp without time zone NOT NULL,
    report json NOT NULL
);
CREATE SEQUENCE public.sync_runs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sync_runs_id_seq OWNED BY public.sync_runs.id;
CREATE TABLE public.terms (
    source text NOT NULL,
    term bigint NOT NULL,
    chunks integer NOT NULL
);
CREATE TABLE public.vectors (
    digest bytea NOT NULL,
    model text NOT NULL,
    vector bytea NOT NULL
);
CREATE TABLE public.votes (
    outcome_id text NOT NULL,
    user_id text NOT NULL,
    helpful boolean NOT NULL,
    reason text NOT NULL
);
CREATE TABLE public.watches (
    outcome_id text NOT NULL,
    until double precision NOT NULL,
    change bigint NOT NULL,
    seen bytea NOT NULL
);
ALTER TABLE ONLY public.documents ALTER COLUMN id SET DEFAULT nextval('public.documents_id_seq'::regclass);
ALTER TABLE ONLY public.requests ALTER COLUMN id SET DEFAULT nextval('public.requests_id_seq'::regclass);
ALTER TABLE ONLY public.sync_runs ALTER COLUMN id SET DEFAULT nextval('public.sync_runs_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0002');
INSERT INTO public.answers VALUES ('e191a8ab0da1', '2027-01-02 17:44:00.392332', false, 0, '{"id": "e191a8ab0da1", "question": {"text": "When does the M\u00e1laga office open?", "sources": ["docs"], "history": []}, "standalone": "When does the M\u00e1laga office open?", "asked_at": "2027-01-02T17:44:00.392332Z", "seconds": 0.04621290900013264, "explanation": {"strategy": "SELF_RAG", "type": "factual", "complexity": "SIMPLE", "writer": "extractive", "rewrites": ["When does the M\u00e1laga office open?"], "passages": [{"source": "docs", "document": "hours.md", "title": "Hours", "section": "", "location": null, "page": null, "date": "2027-01-02", "url": null, "score": 0.9998267656861057, "excerpt": "The M\u00e1laga office opens at 08:30."}, {"source": "docs", "document": "bikes.md", "title": "Bikes", "section": "", "location": null, "page": null, "date": "2027-01-02", "url": null, "score": 1.205894034439492e-05, "excerpt": "The bike shed is behind dock 6."}], "support": {"semantic_support": 1.0, "claim_support": 1.0, "relevance": 0.9066705560882429, "grounding": 1.0, "coverage": 1.0}, "threshold": 0.5, "reason": "The answer is quoted word for word, from text that was judged to answer this.", "attempts": [{"strategy": "SELF_RAG", "queries": ["When does the M\u00e1laga office open?"], "support": 0.9066705560882429, "result": "The answer is quoted word for word, from text that was judged to answer this.", "draft": "The M\u00e1laga office opens at 08:30."}], "claims": [], "notes": [], "calls": [{"model": "local readers", "input_tokens": 10, "output_tokens": 0, "cost_usd": 0.0}], "stage_seconds": {"rewrite": 0.00015035199976409785, "retrieve": 0.01717239299978246, "write": 0.0205587860000378, "check": 0.003246209000280942}}, "notices": [], "statements": [{"text": "The M\u00e1laga office opens at 08:30.", "citations": [1], "heading": "Hours", "emphasis": [27, 32]}], "citations": [{"source": "docs", "document": "hours.md", "title": "Hours", "section": "", "location": null, "page": null, "date": "2027-01-02", "url": null, "quote": "The M\u00e1laga office opens at 08:30."}], "kind": "answer"}');
INSERT INTO public.answers VALUES ('128fdc5c2ec1', '2027-01-02 17:44:00.533314', true, 0, '{"id": "128fdc5c2ec1", "question": {"text": "Who insures our vans?", "sources": ["docs"], "history": []}, "standalone": "Who insures our vans?", "asked_at": "2027-01-02T17:44:00.533314Z", "seconds": 0.05574401800004125, "explanation": {"strategy": "CORRECTIVE_RAG", "type": "factual", "complexity": "SIMPLE", "writer": "extractive", "rewrites": ["Who insures our vans?", "insures vans"], "passages": [{"source": "docs", "document": "bikes.md", "title": "Bikes", "section": "", "location": null, "page": null, "date": "2027-01-02", "url": null, "score": 1.1498610057225633e-05, "excerpt": "The bike shed is behind dock 6."}, {"source": "docs", "document": "hours.md", "title": "Hours", "section": "", "location": null, "page": null, "date": "2027-01-02", "url": null, "score": 1.0647220542225888e-05, "excerpt": "The M\u00e1laga office opens at 08:30."}], "support": {"semantic_support": 0.0, "claim_support": 0.0, "relevance": 0.0, "grounding": 0.0, "coverage": 0.0}, "threshold": 0.5, "reason": "No synced document that this reply may draw on comes near the question.", "attempts": [{"strategy": "SELF_RAG", "queries": ["Who insures our vans?"], "support": 0.0, "result": "No synced document that this reply may draw on comes near the question.", "draft": ""}, {"strategy": "ADAPTIVE_RAG", "queries": ["Who insures our vans?"], "support": null, "result": "It found no new evidence.", "draft": ""}, {"strategy": "CORRECTIVE_RAG", "queries": ["Who insures our vans?", "insures vans"], "support": null, "result": "It found no new evidence.", "draft": ""}], "claims": [], "notes": [], "calls": [], "stage_seconds": {"rewrite": 0.0001320579999628535, "retrieve": 0.050229643000420765, "write": 0.0008964519997789466, "check": 7.593999725941103e-06}}, "notices": [], "closest": [], "kind": "refusal"}');
INSERT INTO public.changes VALUES (1, '9a43eb37552784c4', '\x00000000010000000000000002000000');
INSERT INTO public.changes VALUES (2, 'ecc01282f62620bc', '\x00000000010000000000000002000000');
INSERT INTO public.chunks VALUES (4294967296, 1, '\x7e72f6094fd6d8128d2b64e73bbe6788', 'Bikes', '[]', 'The bike shed is behind dock 6.', '', NULL, NULL, '\xa6535716623ec07cfa27623e8a9d174dd03f5d803f63623ef783a97f623e');
INSERT INTO public.chunks VALUES (8589934592, 2, '\x5d92b8676c8dd0b391a2ab7c05cc1921', 'Hours', '[]', 'The Málaga office opens at 08:30.', '', NULL, NULL, '\x95d79e1a663f768a3a2c623e8ecea62c623e2e778652623e2c0b906f623e3982af7c623e');
INSERT INTO public.documents VALUES (1, 'docs', 'bikes.md', '41-1798911834854073898-1798911834854073898', NULL, '2027-01-02', NULL, 'bikes.md', '', '2 1 1 sentence-transformers/all-MiniLM-L6-v2', '315d806fd1ab017285365a27852772b1', NULL, NULL, NULL);
INSERT INTO public.documents VALUES (2, 'docs', 'hours.md', '44-1798911834854447969-1798911834854447969', NULL, '2027-01-02', NULL, 'hours.md', '', '2 1 1 sentence-transformers/all-MiniLM-L6-v2', 'f88e6cec13d0240797171fbbedc09f0f', NULL, NULL, NULL);
INSERT INTO public.requests VALUES (1, 'CGENERAL:1798911839.000001', 'question', 'UANA', 'CGENERAL', 'CGENERAL:1798911839.000001', '1798911839.000001', '1798911839.000001', '', NULL, 1798911840.2810068, 1798911840.2810068, NULL, NULL, 0, true, false, 'public', 'e191a8ab0da1', '1798911840.000002');
INSERT INTO public.requests VALUES (3, 'CGENERAL:1798911840.000003', 'question', 'UBO', 'CGENERAL', 'CGENERAL:1798911840.000003', '1798911840.000003', '1798911840.000003', '', NULL, 1798911840.4739058, 1798911840.4739058, NULL, NULL, 0, true, false, 'public', '128fdc5c2ec1', '1798911840.000004');
INSERT INTO public.requests VALUES (5, 'CGENERAL:1798900000.000100', 'question', 'UBO', 'CGENERAL', 'CGENERAL:1798900000.000100', '1798900000.000100', '1798900000.000100', 'Where is the bike shed?', NULL, 1798911841.7678285, 1798911851.7678285, 1798911841.7678285, NULL, 0, false, false, NULL, NULL, NULL);
INSERT INTO public.sources VALUES ('docs', NULL, '/srv/handbook', '2027-01-02 17:43:59.971565', '2027-01-02 17:44:00.01281', 0, NULL, 'sentence-transformers/all-MiniLM-L6-v2');
INSERT INTO public.speakers VALUES ('e191a8ab0da1', 'UANA');
INSERT INTO public.speakers VALUES ('128fdc5c2ec1', 'UBO');
INSERT INTO public.sync_runs VALUES (1, 'docs', '2027-01-02 17:43:59.736387', '{"source": "docs", "finished_at": "2027-01-02T17:43:59.736387+00:00", "seconds": 0.07382816200015441, "added": ["bikes.md", "hours.md"], "changed": [], "removed": [], "embedded": 2, "error": null, "documents": 2, "unread": [], "failures": 0, "failures_before": 0}');
INSERT INTO public.terms VALUES ('docs', -1, 2);
INSERT INTO public.terms VALUES ('docs', 374821798, 1);
INSERT INTO public.terms VALUES ('docs', 446617493, 1);
INSERT INTO public.terms VALUES ('docs', 670727360, 1);
INSERT INTO public.terms VALUES ('docs', 742034038, 1);
INSERT INTO public.terms VALUES ('docs', 749129358, 1);
INSERT INTO public.terms VALUES ('docs', 1293393290, 1);
INSERT INTO public.terms VALUES ('docs', 1384544046, 1);
INSERT INTO public.terms VALUES ('docs', 1665106013, 1);
INSERT INTO public.terms VALUES ('docs', 1871711020, 1);
INSERT INTO public.terms VALUES ('docs', 2091876921, 1);
INSERT INTO public.terms VALUES ('docs', 2141815799, 1);
INSERT INTO public.vectors VALUES ('\x7e72f6094fd6d8128d2b64e73bbe6788', 'sentence-transformers/all-MiniLM-L6-v2', '\x68243f3140a32027d42cde296d98aba50623662644297d241f26b7aa2ba5c71ff327f7251ea5392c75a8c02cda274618132268a58aadad203a2379205a285b2b1b1a46abb926692acb28c028a2a4f3aa16a3189fd6a7e4aacda19927db29edae4e2e0da5c029d1a85526ef2bb9ac0ba447ac342150268aa760303da4bbabd129252befa324a9f124a92739ac01292b1d601cafb01ba1dd2a772626a82bad571dcea76baa982b0b1c421e4524822930a823a431acc5ab6e246ea5862a44abc6a8baa73b2b8a24502f162b44283529f4a2732b862792a43429eb98eaa9e799d0aa8e1cfe283f1d9c2024a2c19b3d283213fc2acf2c8e2ee20de0a2cb1fc7ab0080ec19c2a12c2b4fa960300eab3fa172acd8ac062d43a9f3a8cc23b9ac442d19b0b3a429a66320232454a850a9cfa99aab8e272128342d5bac8024752cd9aada25222a8928132971a5c899ff2833aae0a6862488ad50add723a92c05a1cc28772b34ace3289020a0abb5a9a82745ab3fad0ca8e222f4a7ec2c3dab402cc8aa162892ad92a6549e6526fea8052d63aa1a2b9f2d062d8524f71ea7ae522219ac3a26a92c9e9e56acec2124ac00ae5e27a2a4121f1425a2a1b3a0fd20c5a58caa0000812a950d38a857ac6b2767a4783132ac51ad4fa66aaca21fa5253a303f99732bce27ecab1a26f8a8a01e9bab02acd5219fa3501c01a2042833a69d9d66b0f9a53328e92c81acd62f44ae42a8dba8cead9aaa7da82cad672e2e2c67a3f40a2b2ae0a678a81e2df2212f2c2f211a28d7a1762731a0a3aef928e92e40241aa3c526a22808aaaba6c7222caeba24992740241425d1a913a13f2ac029cea1bc2a8a2850abb3a9c0264e24331a5da4dc2c1b24c22157a5969eac2ac4ad6225df2100805e2d1da439a908ac1d2ca528d32fa82867ad27a6a6a23eaa8fa8db284c14eca6792404a8dba5fbad33a8331c4d2af52217acc6aa732695a3472a6e25fa200fa863aceba9fa25f02d65abb4293624d9247fadf9a80ba435a63428bd29371d58a81eab2cabc22990abbe26082bb92dec2ec1ab51ada0a97624eeaa1b2c8329b82b');
INSERT INTO public.vectors VALUES ('\x5d92b8676c8dd0b391a2ab7c05cc1921', 'sentence-transformers/all-MiniLM-L6-v2', '\x36ab59a317acd927dca33fa0d1acf2a18c26062a65aa4329d3abab2c142f742cf1a71db0d491c52a04301e26aea4eb19dfa2651e0826fca165286ba9192a099d7f29251fd02b9e1f172be9a9932bef270da137a15f9b8d2c161797a5832d571aea2c7622141b60a7f1a6e8a9b7ace42ddc055eac6524c6293825c92b2aad9f2e3ba8ca1c2daba2a8dea846ad10a889ae4a1c3a1facaa60ab301d8f266d250927c91eb4ad56a9cb2ae12c8f2815269a2ffd28759b9026d628fdac2e2eb1ab8fa99929ee2e8729102b71a6c5a9bda43128cca34c1ad529692c2aa9521eacabbb964c206fa4dfaa6d2d349cde29ea28be9b1528db297c2661afcfa4062ce8210080f31ed92191acf9a3e32ed32973a799270f2780299aaa88a6b1a8ecade0acac2d832a1a246ea9fa24a32c06addfa96428199f6625baa7a515672b23298a2bdfae0aaec0a4092ce72718a84421be97b7a9069e33a212ab2c206b24ef22c126b62d1c2fc52609a74eac07a5422d6ca4f62879abdf25d1a3df92c02c3120082648a996210da7902c6ea67b3024ac23267ca9f729d626651503a1a62d03a42927362ddd2c2ba4cb2ed9ac08238da6a22e189fe1ac932571ac9b22512b03289c220000a32c82ad4faa89a5fea0a7989028c02bca21392774243329f42d89ae1ca859a85d2b94243ea894a17fa4601dae26ddaa792de3a673a1301c82a682214daece1ce5a925a426b0782b54ac1d204c2f422d101e559692ad879eb7aa0c2a1ba8e9ac3ead7dae472b7aa4292464a9c42ec0a5ea1cdea9b026bb21b12820a258adf3a34c233ea80e2496abed290128fa242ca995aebe1f04af342422a957a9409d2caaefa7f2a6989cf5acb8abc71e102ecfa561237f2611a88b28d496232509290080072c38a93529daa0852663ae49a4de18892c0529232a93284b277f24a7a8fd2a142a489e1f245020522d5324381ca3a3542ad2a9acadb49e12270129b11c921f542239ab05ae8327c2abe6ac4cadda22fe2aa4ad31ac2aa9ceac41a80fa4652b67ad44ad972ca8a62da3c5ad35292c28a1a300a43925f625f7a714a06fa8a5ac');
INSERT INTO public.votes VALUES ('e191a8ab0da1', 'UANA', true, '');
INSERT INTO public.votes VALUES ('e191a8ab0da1', 'UBO', false, 'It''s 09:00 on Fridays.');
INSERT INTO public.watches VALUES ('e191a8ab0da1', 1801503840.4486265, 2, '\x');
INSERT INTO public.watches VALUES ('128fdc5c2ec1', 1800121440.6048129, 2, '\xbfcc6e8cbc03eb9c');
SELECT pg_catalog.setval('public.documents_id_seq', 2, true);
SELECT pg_catalog.setval('public.requests_id_seq', 5, true);
SELECT pg_catalog.setval('public.sync_runs_id_seq', 1, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT answers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.chunks
    ADD CONSTRAINT chunks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_key_key UNIQUE (key);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.speakers
    ADD CONSTRAINT speakers_pkey PRIMARY KEY (outcome_id, user_id);
ALTER TABLE ONLY public.sync_runs
    ADD CONSTRAINT sync_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.terms
    ADD CONSTRAINT terms_pkey PRIMARY KEY (source, term);
ALTER TABLE ONLY public.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (digest, model);
ALTER TABLE ONLY public.votes
    ADD CONSTRAINT votes_pkey PRIMARY KEY (outcome_id, user_id);
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_pkey PRIMARY KEY (outcome_id);
CREATE INDEX ix_answers_asked_at ON public.answers USING btree (asked_at, cost_usd);
CREATE INDEX ix_chunks_digest ON public.chunks USING btree (digest);
CREATE INDEX ix_chunks_document ON public.chunks USING btree (document_id, digest);
CREATE INDEX ix_documents_source ON public.documents USING btree (source);
CREATE INDEX ix_requests_conversation ON public.requests USING btree (conversation);
CREATE INDEX ix_requests_due_at ON public.requests USING btree (due_at);
CREATE INDEX ix_requests_kind ON public.requests USING btree (kind, received_at);
CREATE INDEX ix_requests_outcome_id ON public.requests USING btree (outcome_id);
CREATE INDEX ix_requests_reply_ts ON public.requests USING btree (reply_ts);
CREATE INDEX ix_requests_user ON public.requests USING btree (user_id, received_at);
CREATE INDEX ix_sync_runs_finished_at ON public.sync_runs USING btree (finished_at);
ALTER TABLE ONLY public.chunks
    ADD CONSTRAINT chunks_document_id_fkey FOREIGN KEY (document_id) REFERENCES public.documents(id);
