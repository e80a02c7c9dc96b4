/* No Thanks! with four random players. Given a number of games, it prints their means as JSON. */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "chance.h"

enum { PLAYERS = 4, CHIPS = 11, LOWEST_CARD = 3, HIGHEST_CARD = 35, SET_ASIDE = 9 };
enum { CARDS = HIGHEST_CARD - LOWEST_CARD + 1 };

typedef struct {
    int chips;
    bool holds[HIGHEST_CARD + 1];
} Player;

typedef struct {
    Player players[PLAYERS];
    int deck[CARDS];
    int decisions;
} Game;

static void set_up(Game *game) {
    *game = (Game){0};
    for (int seat = 0; seat < PLAYERS; seat++) game->players[seat].chips = CHIPS;
    for (int i = 0; i < CARDS; i++) {
        int other = below(i + 1);
        game->deck[i] = game->deck[other];
        game->deck[other] = LOWEST_CARD + i;
    }
}

static bool refuses(Game *game, const Player *player) {
    game->decisions++;
    return player->chips > 0 && below(2);
}

static void play(Game *game) {
    int seat = 0;
    for (int i = SET_ASIDE; i < CARDS; i++) {
        int chips_on_card = 0;
        while (refuses(game, &game->players[seat])) {
            game->players[seat].chips--;
            chips_on_card++;
            seat = (seat + 1) % PLAYERS;
        }
        game->players[seat].holds[game->deck[i]] = true;
        game->players[seat].chips += chips_on_card;
    }
}

/* In a run of consecutive cards, only the lowest counts. */
static int score_of(const Player *player) {
    int points = 0;
    for (int card = LOWEST_CARD; card <= HIGHEST_CARD; card++)
        if (player->holds[card] && !player->holds[card - 1]) points += card;
    return points - player->chips;
}

int main(int argc, char **argv) {
    long games = argc > 1 ? atol(argv[1]) : 1;
    double decisions = 0, scores = 0, best_scores = 0, worst_scores = 0;
    for (long i = 0; i < games; i++) {
        Game game;
        set_up(&game);
        play(&game);
        int best = 0, worst = 0;
        for (int seat = 0; seat < PLAYERS; seat++) {
            int score = score_of(&game.players[seat]);
            if (seat == 0 || score < best) best = score;
            if (seat == 0 || score > worst) worst = score;
            scores += score;
        }
        decisions += game.decisions;
        best_scores += best;
        worst_scores += worst;
    }
    printf("{\"decisions\": %f, \"score\": %f, \"best_score\": %f, \"worst_score\": %f}\n",
           decisions / games, scores / games / PLAYERS, best_scores / games, worst_scores / games);
}
