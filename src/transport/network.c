#include "transport/network.h"

void halo_network_init(halo_network *network, halo_group *group, halo_node *node) {
    *network = (halo_network){.group = group, .node = node, .lock = PTHREAD_MUTEX_INITIALIZER};
    network->retired_end = &network->retired;
    network->rings.arena = &node->arena;
}

void halo_network_retire(halo_network *network, halo_retired *retired) {
    retired->next = NULL;
    pthread_mutex_lock(&network->lock);
    *network->retired_end = retired;
    network->retired_end = &retired->next;
    pthread_mutex_unlock(&network->lock);
}

halo_tag_sample halo_network_sample(halo_network *network) {
    pthread_mutex_lock(&network->lock);
    for (halo_retired *retired = network->retired; retired; retired = retired->next)
        if (retired->let_go) retired->let_go(retired);
    pthread_mutex_unlock(&network->lock);
    return halo_tags_sample(&network->tags);
}

void halo_network_free_retired(halo_network *network, const halo_tag_census *census) {
    pthread_mutex_lock(&network->lock);
    halo_retired **place = &network->retired;
    while (*place) {
        halo_retired *retired = *place;
        if (census && halo_tag_census_holds(census, retired->number)) {
            place = &retired->next;
        } else {
            *place = retired->next;
            retired->free(retired, census != NULL);
        }
    }
    network->retired_end = place;
    pthread_mutex_unlock(&network->lock);
}
