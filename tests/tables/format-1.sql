BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE chat (
	table_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	seat INTEGER, 
	name TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (table_id, number), 
	FOREIGN KEY(table_id) REFERENCES tables (id) ON DELETE CASCADE
);
CREATE TABLE editions (
	id TEXT NOT NULL, 
	game TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	body TEXT NOT NULL, 
	archive BLOB NOT NULL, 
	added DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "editions" VALUES('40119c54868a083af34d931b','pig','playbench','{"id":"40119c54868a083af34d931b","kind":"playbench","game":"pig","title":"Pig","summary":"Roll as often as you dare; a 1 loses the turn''s points.","rules":"On your turn, roll a die again and again, adding up the pips. Hold whenever you like, and the sum joins\nyour score. Roll a 1, and the turn ends with nothing. The first to reach the goal wins.","seats":[2,3,4,5,6],"usual_seats":2,"params":{"goal":100,"head_start":0},"choices":{},"bots":[{"name":"hold","is_slow":false,"is_oracle":false,"description":"Hold with `at` points at stake, or on reaching the goal."},{"name":"default","is_slow":false,"is_oracle":false,"description":"Hold with `at` points at stake, or on reaching the goal."},{"name":"random","is_slow":false,"is_oracle":false,"description":"Picks any option, or any point within the ranges, each as likely as another."},{"name":"random-weighted","is_slow":false,"is_oracle":false,"description":"Gives each option a random value, and takes the highest."},{"name":"greedy","is_slow":true,"is_oracle":false,"description":"Looks one step ahead: it takes a win, or else the option that leaves it standing best."},{"name":"mcts","is_slow":true,"is_oracle":false,"description":"Imagines many games, each with the hidden cards dealt anew, and takes the option that fares best."},{"name":"easy","is_slow":true,"is_oracle":false,"description":"Looks a little way ahead, and often slips."},{"name":"medium","is_slow":true,"is_oracle":false,"description":"Looks ahead, and slips now and then."},{"name":"hard","is_slow":true,"is_oracle":false,"description":"Imagines a thousand games for each move."}],"entry":{"module":"playbench.games.pig","class":"Pig","modules":{"playbench.games.pig":"files/pig.py"},"path":"","folder":"files","usual_seats":2,"stand_in":{"name":"default","is_slow":false,"is_oracle":false},"fingerprint":"34a97010420e"},"viewer":null}',X'504B0304140000000800F54A995DD8CF5E777F0200004D0500000C00000066696C65732F7069672E70797554DB6E9C30107DE72B464855412168897A51B722EA5BAB3EB451DBB7284A263080BB5E1BD9A6ABFDFB8E6D08A1179E8CE7CC3973759AA637A22FC00D04AD68087A3C12FFA183CF7A50F0BD41A3D844B631E2915A100AAA77AF5E97699A264967F4114689E74752CD00E2386AE3E023531470C3D7640A18D1E031499246A2B5C06299B7E7FB04F863966F5A4A400BBA73A4FCE1AC2768D1D07B40A8406A4B3684E726A35E5A18B550CE9649F0FFAA3CDC045B012650711E04D823478AAA8DA702B06D85EA611A03D728465BC2272D5B380DA4E81799A02BC58143F76E1E65A723FC64391BB482906DB4A11262D050AD581F01906A2D9C841B406937B05E093FD8D609631D380D8690CBE4E1BD46C948C589CC758809594267A10683AAA7ECAA80B779B8F7F83D17DFB12D5434AB76BB82AB73AAAB881808DB7BEBD0B82D6E46ED220A9DC71C68C1ECA26C4B1D4BBB69CC2CC92E87CB6BF8A215C526C5B864578EA1A5F6B6BA2B431DD83FDCAFD22B9BC7DE1B3DA9F67F94916DE158B803BA0C8E7009550E2F4092CA9E63F2BB6D584B4E219DC5721A84A459A36C06CD6394A546D8435AC06DEA27850FE9C01390DEE550D710EFD6F04222E229C76640D550E941D99B7C838A4128C53137948DF3DC073ECB224CB2C58B2E12D7506DE5FC67C84FD23FF897242F6AEFFD4715E77E5CD45BF0DA0E61EF350FF9DA8B47ADE5AA1E557998CFD986F07A260CE3DA69B3348D776BD311DEEF0FBCDAA575061DF5E74CF18ED7292BE3245D9A6FAD898FC8973EF3AFCD1EC20B140E73EDF06986AF76215AF67C7A30E2D6FA257B40F730BF07EC0221E502384AADE2AAF98D5FB62DBC58CF728DBDF7CDF041ACF5E594998B49F872AEEADF8870118A42D2D23C3BC96F504B0304140000000800F54A995DCFBBC11930000000320000000D000000776F726B626F6F6B2E6A736F6EAB562ACE2F2D4A4E55B2525052D251502ACE484D2D2906F2A26381BCCCE2F89CFCBCD4F8E4E232A0505A624E716A2D00504B01021403140000000800F54A995DD8CF5E777F0200004D0500000C000000000000000000000080010000000066696C65732F7069672E7079504B01021403140000000800F54A995DCFBBC11930000000320000000D00000000000000000000008001A9020000776F726B626F6F6B2E6A736F6E504B0506000000000200020075000000040300000000',1800000000.0);
CREATE TABLE logins (
	token TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY (token), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
CREATE TABLE members (
	table_id TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	notes TEXT NOT NULL, 
	PRIMARY KEY (table_id, user_id), 
	FOREIGN KEY(table_id) REFERENCES tables (id) ON DELETE CASCADE, 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "members" VALUES('bq8teu6nhmat',1,'');
CREATE TABLE notices (
	id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	table_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	due DOUBLE NOT NULL, 
	failing_since DOUBLE, 
	PRIMARY KEY (id), 
	FOREIGN KEY(table_id) REFERENCES tables (id) ON DELETE CASCADE, 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
CREATE TABLE ratings (
	user_id INTEGER NOT NULL, 
	game TEXT NOT NULL, 
	elo INTEGER NOT NULL, 
	games INTEGER NOT NULL, 
	PRIMARY KEY (user_id, game), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
CREATE TABLE server_keys (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE steps (
	table_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	seat INTEGER, 
	author TEXT NOT NULL, 
	move TEXT NOT NULL, 
	log TEXT NOT NULL, 
	state BLOB NOT NULL, 
	PRIMARY KEY (table_id, number), 
	FOREIGN KEY(table_id) REFERENCES tables (id) ON DELETE CASCADE
);
INSERT INTO "steps" VALUES('bq8teu6nhmat',0,1800000000.0,NULL,'host','null','[]',X'78017D50316EC4300CDBFB8A82B38764F5373A0645A1C4EA5D70BA28901DA045E0BF573AB44087A29B495124E513A6C75690C7849D8CEEDCD82AF2898B92383D245C99CA5B6D640D79E8098D66E190500BFAE6EFA077A1CFC7EE74A22E6A41BB98E98EBC1D220995292C1236CF41C68BE3E7013DFDBFE0D57E2F8CE8AF096A850D791AD2E8A8F1873B03DE625DDA11D90166252B714DEF4F270A2F6B5D758BEADF86B6D69BEB746FCEBB70F2EF1071E6AA52E0C64233CB5F039AF5F0C89FC3166347EF249523AB7F0136206EA6');
INSERT INTO "steps" VALUES('bq8teu6nhmat',1,1800000000.0,0,'person','{"decision": "risk", "pick": 0, "choice": "roll", "label": "roll"}','[{"publicly": {"round": 1, "seat": 0, "decision": "risk", "choice": "roll", "text": "Seat 0, risk: roll"}}, {"publicly": {"round": 1, "text": "Seat 0 rolls 4"}}]',X'78017D504D4BC53010BCFB2B64CE39B4E0297FC36311D936ABAFBC7D4D49B6F0A4E4BF3B11050FE22D33BBF3B13951F2B125C43160972237752D15F1C47B16233D045C54D26B75298E38B40097D9B4AF8877FACAF713E9DDE4E34B3B9DA84B2EA42976951BE276980554956E11B0310711CFC48F035AF85FC06ABF0523DA4B402E490BE2348491C8F54E67802DD6C58F9E0DB487134997B5AE79EB75BF4DCA5AAF5CCCBB93E7A913BFC08CCC255B02CD4C66B5BF0632E783313FC72C4589DEC4AA3666B54F187A6A8D');
CREATE TABLE suggestions (
	table_id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	seat INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	coach TEXT NOT NULL, 
	advice TEXT NOT NULL, 
	step INTEGER, 
	followed BOOLEAN, 
	PRIMARY KEY (table_id, version), 
	FOREIGN KEY(table_id) REFERENCES tables (id) ON DELETE CASCADE
);
CREATE TABLE tables (
	id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	status TEXT NOT NULL, 
	game TEXT NOT NULL, 
	host INTEGER NOT NULL, 
	is_listed BOOLEAN NOT NULL, 
	created DOUBLE NOT NULL, 
	due DOUBLE, 
	claim TEXT, 
	claimed_until DOUBLE NOT NULL, 
	said INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "tables" VALUES('bq8teu6nhmat',1,'{"id":"bq8teu6nhmat","version":1,"status":"active","is_cancelled":false,"game":"pig","edition":"40119c54868a083af34d931b","params":{"goal":10},"seed":3,"is_arranged":false,"host":1,"host_name":"Ann","created":1800000000.0,"seats":[{"name":"Ann","user":1,"is_guest":true,"invited":null,"bot":null,"coach":null,"was_coached":false,"turn":{"version":1,"began":1800000000.0,"advice":null,"suggested":[]},"remaining":259200.0,"left":null,"votes_to_cancel":false,"is_relieved":false,"score":0.0,"faction":"","rank":null,"has_won":false,"elo_change":null},{"name":"Basil (bot 1)","user":null,"is_guest":false,"invited":null,"bot":{"name":"hold","is_slow":false,"is_oracle":false},"coach":null,"was_coached":false,"turn":null,"remaining":259200.0,"left":null,"votes_to_cancel":false,"is_relieved":false,"score":0.0,"faction":"","rank":null,"has_won":false,"elo_change":null}],"clock":{"per_game":259200,"per_move":43200,"start":0,"end":86399},"order":"listed","is_listed":true,"least_karma":null,"elo_range":null,"starts_at":null,"filled_at":1800000000.0,"step":1,"mark":"654c54d48e719feb","round":1,"last_move":"Seat 0, risk: roll","ending":"","ended_at":null,"trouble":"","failures":0,"retry_at":0.0,"positions":"cf4ec25e 12337a24","repeats":0,"is_warned":false}','active','pig',1,1,1800000000.0,1800345600.0,NULL,0.0,0);
CREATE TABLE users (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	account TEXT, 
	password TEXT, 
	is_admin BOOLEAN NOT NULL, 
	is_developer BOOLEAN NOT NULL, 
	karma INTEGER NOT NULL, 
	email TEXT NOT NULL, 
	turn_mail BOOLEAN NOT NULL, 
	webhook TEXT NOT NULL, 
	webhook_format TEXT NOT NULL, 
	notice_delay INTEGER NOT NULL, 
	created DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (account)
);
INSERT INTO "users" VALUES(1,'Ann',NULL,NULL,0,0,75,'',0,'','raw',1800,1800000000.0);
CREATE INDEX ix_tables_due ON tables (due);
CREATE INDEX ix_tables_status_created ON tables (status, created);
CREATE INDEX ix_logins_user_id ON logins (user_id);
CREATE INDEX ix_members_user_id ON members (user_id);
CREATE INDEX ix_notices_due ON notices (due);
CREATE INDEX ix_notices_user_id ON notices (user_id);
COMMIT;
