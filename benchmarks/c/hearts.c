/* One deal of Hearts with random players. Given a number of games, it prints their means as JSON. */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "chance.h"

enum { PLAYERS = 4, TRICKS = 13, CARDS = 52, PASSED = 3, QUEEN = 12, ALL_POINTS = 26 };
typedef enum { CLUBS, DIAMONDS, SPADES, HEARTS } Suit;

typedef struct {
    Suit suit;
    int rank;
} Card;

typedef struct {
    Card hand[TRICKS];
    int held, points;
} Player;

typedef struct {
    Player players[PLAYERS];
    Card trick[PLAYERS];
    int trick_size, tricks_played, decisions;
    bool hearts_broken;
} Game;

static int points(Card card) { return card.suit == SPADES && card.rank == QUEEN ? 13 : card.suit == HEARTS; }

static bool is_two_of_clubs(Card card) { return card.suit == CLUBS && card.rank == 2; }

static void give(Player *player, Card card) { player->hand[player->held++] = card; }

static Card take(Player *player, int place) {
    Card card = player->hand[place];
    player->hand[place] = player->hand[--player->held];
    return card;
}

static int choose(Game *game, int options) {
    game->decisions++;
    return below(options);
}

static void deal(Game *game) {
    Card deck[CARDS] = {0};
    for (int i = 0; i < CARDS; i++) {
        int other = below(i + 1);
        deck[i] = deck[other];
        deck[other] = (Card){i / TRICKS, 2 + i % TRICKS};
    }
    for (int i = 0; i < CARDS; i++) give(&game->players[i / TRICKS], deck[i]);
}

static void pass_cards(Game *game, int seats_on) {
    Card parcels[PLAYERS][PASSED];
    for (int seat = 0; seat < PLAYERS; seat++) {
        Player *player = &game->players[seat];
        for (int i = 0; i < PASSED; i++) parcels[seat][i] = take(player, choose(game, player->held));
    }
    for (int seat = 0; seat < PLAYERS; seat++)
        for (int i = 0; i < PASSED; i++) give(&game->players[(seat + seats_on) % PLAYERS], parcels[seat][i]);
}

static int first_leader(const Game *game) {
    for (int seat = 0;; seat++)
        for (int i = 0; i < TRICKS; i++)
            if (is_two_of_clubs(game->players[seat].hand[i])) return seat;
}

static bool is_proper(const Game *game, Card card) {
    if (game->trick_size > 0) return card.suit == game->trick[0].suit;
    if (game->tricks_played == 0) return is_two_of_clubs(card);
    return game->hearts_broken || card.suit != HEARTS;
}

/* List the places in the hand of the cards that may be played, and return how many there are. */
static int playable(const Game *game, const Player *player, int places[]) {
    int count = 0;
    for (int i = 0; i < player->held; i++)
        if (is_proper(game, player->hand[i])) places[count++] = i;
    if (count == 0 && game->tricks_played == 0)
        for (int i = 0; i < player->held; i++)
            if (!points(player->hand[i])) places[count++] = i;
    if (count == 0)
        for (int i = 0; i < player->held; i++) places[count++] = i;
    return count;
}

/* Play one trick, and return its winner. */
static int play_trick(Game *game, int leader) {
    int best = 0, at_stake = 0, places[TRICKS];
    for (int i = 0; i < PLAYERS; i++) {
        Player *player = &game->players[(leader + i) % PLAYERS];
        int count = playable(game, player, places);
        Card card = take(player, places[choose(game, count)]);
        game->trick[game->trick_size++] = card;
        if (card.suit == game->trick[0].suit && card.rank > game->trick[best].rank) best = i;
        at_stake += points(card);
    }
    int winner = (leader + best) % PLAYERS;
    game->players[winner].points += at_stake;
    if (at_stake) game->hearts_broken = true;
    game->trick_size = 0;
    game->tricks_played++;
    return winner;
}

static void play(Game *game) {
    deal(game);
    int seats_on = below(PLAYERS);
    if (seats_on) pass_cards(game, seats_on);
    int leader = first_leader(game);
    while (game->tricks_played < TRICKS) leader = play_trick(game, leader);
}

int main(int argc, char **argv) {
    long games = argc > 1 ? atol(argv[1]) : 1;
    double decisions = 0, best_scores = 0, worst_scores = 0, moons = 0;
    for (long i = 0; i < games; i++) {
        Game game = {0};
        play(&game);
        int best = ALL_POINTS, worst = 0;
        for (int seat = 0; seat < PLAYERS; seat++) {
            int score = game.players[seat].points;
            if (score < best) best = score;
            if (score > worst) worst = score;
        }
        decisions += game.decisions;
        best_scores += best; /* Shooting the moon swaps 0 and 26, so the best and the worst stay the same. */
        worst_scores += worst;
        moons += worst == ALL_POINTS;
    }
    printf("{\"decisions\": %f, \"best_score\": %f, \"worst_score\": %f, \"moons\": %f}\n",
           decisions / games, best_scores / games, worst_scores / games, moons / games);
}
